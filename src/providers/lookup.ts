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
