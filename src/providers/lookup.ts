// Questions to a list of providers.
import type { AnyController, App } from '../shared/index.ts';
import type { ProviderSpec } from './backends.ts';
import type { ChangeEvents, Provider } from './define-provider.ts';
import { invalidBackend } from './faults.ts';

/** A controller of backends. It is how the build learns of an app's providers. */
export interface BackendController extends AnyController {
  providers: readonly Provider[];
}

export function providersOf({ controllers }: App): readonly Provider[] {
  return (
    controllers.find((each): each is BackendController => 'providers' in each)?.providers ?? []
  );
}

/** The one that a backend's `spec.provider` sets. */
export function providerIn(
  specs: Record<string, unknown>,
  providers: readonly Provider[],
): ProviderSpec {
  const provider = providers.find(({ name }) => specs[name] !== undefined);
  if (provider) return { provider, spec: specs[provider.name] };
  const names = providers.map(({ name }) => name).join(', ');
  throw invalidBackend(`The backend has no provider. Set one of: ${names}.`);
}

/** Reads an event with the first provider that knows it. */
export function changeReader(providers: readonly Provider[]): ChangeEvents['changes'] {
  return (event, regions) =>
    providers
      .values()
      .map(({ events }) => events?.changes(event, regions))
      .find(Boolean);
}

const commonFields = ['namespaces', 'accounts', 'regions', 'roles', 'servers', 'kmsKeys'];

export function checkOwnProviders(own: readonly Provider[], bundled: readonly Provider[]): void {
  const all = [...bundled, ...own];
  const takenFields = [
    ...commonFields,
    ...bundled.flatMap(({ grant }) => Object.keys(grant.fields ?? {})),
  ];
  for (const { name, grant } of own) {
    if (!/^[a-z][A-Za-z0-9]*$/.test(name))
      throw new Error(
        `The provider name "${name}" must be one word in camelCase, such as httpStore.`,
      );
    if (all.filter((each) => each.name === name).length > 1)
      throw new Error(`Two providers are named "${name}".`);
    const taken = Object.keys(grant.fields ?? {}).find((field) => takenFields.includes(field));
    if (taken)
      throw new Error(`The provider "${name}" needs another name for its grant field ${taken}.`);
    if (grant.statements)
      throw new Error(
        `The provider "${name}" cannot use the reader role, so it can have no IAM statements.`,
      );
  }
}
