import type { Fleet } from '../../tools/fleet/fleet.ts';
import { checkQuestion, grantedIn, verdictOn, type Question } from '../../tools/fleet/grants.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { note, type Options, type Report } from './report.ts';
import { listing } from './table.ts';

export function grants(fleet: Fleet, name: string | undefined, options: Options): Promise<Report> {
  if (name !== undefined) return answer(fleet, questionOf(name, options));
  if (options.write ?? options.backend)
    throw new InputError('--write and --backend need a key. Give one as the argument.');
  return list(fleet, options.namespace || undefined);
}

async function list(fleet: Fleet, namespace: string | undefined): Promise<Report> {
  const all = await fleet.each(async (entry) => {
    const granted = await Promise.try(grantedIn, entry, namespace);
    if (granted.length === 0)
      note(`${entry.name}: ${namespace ? `${namespace} has no grant` : 'there is no grant'}.`);
    return granted;
  });
  const rows = all.flatMap((grant) =>
    Object.entries(grant.allows).map(([field, patterns]) => {
      const isInAws = /(secretsManager|parameterStore)$/i.test(field);
      return { ...grant, field, patterns, isInAws };
    }),
  );
  const lines = listing(rows, {
    CLUSTER: ({ cluster }) => cluster,
    NAMESPACES: ({ namespaces }) => namespaces.join(','),
    FIELD: ({ field }) => field,
    ACCOUNTS: ({ isInAws, accounts }) => (isInAws ? accounts.join(',') || 'own' : undefined),
    REGIONS: ({ isInAws, regions }) => (isInAws ? regions.join(',') : undefined),
    ALLOWS: ({ patterns }) => patterns.join(' '),
  });
  return { json: { grants: all }, lines };
}

async function answer(fleet: Fleet, question: Question): Promise<Report> {
  const { namespace } = fleet.options;
  if (!namespace) throw new InputError('Grants differ by namespace. Give a namespace with -n.');
  checkQuestion(question);
  const verdicts = await fleet.each(async (entry) => [
    await Promise.try(verdictOn, question, entry, namespace),
  ]);
  const lines = listing(verdicts, {
    CLUSTER: ({ cluster }) => cluster,
    ALLOWED: ({ isAllowed }) =>
      isAllowed ? { text: 'yes', tone: 'green' } : { text: 'no', tone: 'red' },
    MESSAGE: ({ message }) => message,
  });
  return { json: { verdicts }, lines, isWell: verdicts.every(({ isAllowed }) => isAllowed) };
}

function questionOf(name: string, { backend, write }: Options): Question {
  const isParameter = /^(\/|arn:[a-z-]+:ssm:)/.test(name);
  const given = backend?.toLowerCase() ?? (isParameter ? 'parameterstore' : 'secretsmanager');
  const service = (['SecretsManager', 'ParameterStore'] as const).find(
    (each) => each.toLowerCase() === given,
  );
  if (!service)
    throw new InputError(
      "--backend is SecretsManager or ParameterStore here. For another store, give its server's URL in place of a key.",
    );
  return { name, service, isWrite: write === true };
}
