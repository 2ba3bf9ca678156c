import { vaultGrant } from '../../providers/vault/grant.ts';
import { defineIssuer } from '../define-issuer.ts';
import { DynamicSecretSpec } from './schema.ts';

export const vaultDynamicSecret = defineIssuer({
  kind: 'VaultDynamicSecret',
  plural: 'vaultdynamicsecrets',
  description: 'Gets a credential from Vault, and renews and revokes its lease.',
  columns: [{ name: 'Path', type: 'string', jsonPath: '.spec.path' }],
  schema: DynamicSecretSpec.describe('What to ask Vault for.'),
  grant: { needs: ({ provider }) => vaultGrant.needs(provider) },
  issue: async (spec, ctx) => (await import('./issue.ts')).issue(spec, ctx),
  renew: async (spec, lease, ctx) => (await import('./lease.ts')).renew(spec.provider, lease, ctx),
  keepLogin: async (spec, lease, ctx) =>
    (await import('./lease.ts')).keepLogin(spec.provider, lease, ctx),
  revoke: async (spec, lease, ctx) =>
    (await import('./lease.ts')).revoke(spec.provider, lease, ctx),
});
