import { UserError } from './errors.ts';
import { ownModule } from './paths.ts';

/** The bundled controllers that run only if asked for, as they need wide rights. Each has its export's name. */
const exportsByName = {
  rollout: 'rolloutControllers',
  'ca-injection': 'caInjectionControllers',
  'in-place': 'inPlaceControllers',
  access: 'accessControllers',
};

export type OptionalController = keyof typeof exportsByName;

export const optionalControllers = Object.keys(exportsByName) as OptionalController[];

export function parseOptionalControllers(names: readonly string[]): OptionalController[] {
  const unknown = names.find((name) => !Object.hasOwn(exportsByName, name));
  if (unknown === undefined) return optionalControllers.filter((name) => names.includes(name));
  throw new UserError(
    `There is no optional controller ${JSON.stringify(unknown)}. There are: ${optionalControllers.join(', ')}.`,
  );
}

/** The source of an app that has another's controllers, and these. */
export function extendedApp(appFile: string, names: readonly OptionalController[]): string {
  const json = JSON.stringify;
  return `
    import app from ${json(appFile)};
    import * as bundled from ${json(ownModule('src/controllers/index.ts'))};
    import { defineApp } from ${json(ownModule('src/shared/index.ts'))};
    const more = [${names.map((name) => `...bundled.${exportsByName[name]}()`).join(', ')}];
    export default defineApp({ controllers: [...app.controllers, ...more] });`;
}
