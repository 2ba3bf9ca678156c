import { defineProvider } from '../define-provider.ts';
import { serverGrant } from '../server.ts';
import { VaultSpec } from './schema.ts';

export const vault = defineProvider({
  name: 'vault',
  schema: VaultSpec.describe("Vault's KV engine."),
  storeNames: ['Vault'],
  grant: serverGrant,
  open: async (spec, ctx) => (await import('./vault.ts')).openVault(spec, ctx),
});
