// What a cluster's grants allow, by the same checks that a reconcile makes.
import {
  accountOf,
  parameterAddress,
  secretAddress,
  type AwsService,
  type Home,
} from '../../providers/aws/addresses.ts';
import { authorizeWrite, keyGuard } from '../../providers/aws/grants.ts';
import { authorize, expand, grantsOf, isForbidden, type Tenant } from '../../providers/grants.ts';
import { TerminalError } from '../../shared/index.ts';
import { InputError, messageOf } from '../generate/errors.ts';
import type { Entry } from './entry.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Granted {
  cluster: string;
  namespaces: string[];
  accounts: string[];
  regions: string[];
  /** The patterns in each of the grant's other fields that has any. */
  allows: Record<string, string[]>;
}

/** The CLI's JSON, so fields may only be added. */
export interface Verdict {
  cluster: string;
  isAllowed: boolean;
  message: string;
}

export interface Question {
  /** A key or its ARN, a role's ARN, or a server's URL. */
  name: string;
  service: AwsService;
  isWrite: boolean;
}

/** Stands for the account of a standalone process's own credentials, which only it knows. */
const ownAccount = 'own account';

function tenantOf({ ownName, grants, readerRoleArn }: Entry, namespace?: string): Tenant {
  if (grants) return { cluster: { name: ownName, grants, readerRoleArn }, namespace };
  throw new InputError('Its process is too old to show its grants. Upgrade the chart.');
}

/** With a namespace, only its own, and with the variables filled in. */
export function grantedIn(entry: Entry, namespace: string | undefined): Granted[] {
  const tenant = tenantOf(entry, namespace);
  const shown = (pattern: string): string =>
    namespace === undefined ? pattern : expand(pattern, tenant);
  return grantsOf(tenant).map(({ namespaces, accounts, regions, ...fields }) => {
    const allows = Object.entries(fields)
      .filter(([, patterns]) => patterns.length > 0)
      .map(([field, patterns]) => [field, patterns.map(shown)] as const);
    const cluster = entry.name;
    return { cluster, namespaces, accounts, regions, allows: Object.fromEntries(allows) };
  });
}

export function verdictOn(question: Question, entry: Entry, namespace: string): Verdict {
  const tenant = tenantOf(entry, namespace);
  try {
    return { cluster: entry.name, isAllowed: true, message: allowed(question, tenant, entry) };
  } catch (error) {
    if (!isForbidden(error)) throw error;
    return { cluster: entry.name, isAllowed: false, message: messageOf(error) };
  }
}

/** Throws if it is no key at all, whichever cluster is asked. */
export function checkQuestion(question: Question): void {
  if (neededFor(question.name)) {
    if (!question.isWrite) return;
    throw new InputError('--write is about a key in SecretsManager or ParameterStore.');
  }
  try {
    addressOf(question, { account: '', region: '' });
  } catch (error) {
    if (!isForbidden(error))
      throw error instanceof TerminalError ? new InputError(error.message) : error;
  }
}

function neededFor(name: string): [field: string, name: string] | undefined {
  if (/^arn:[a-z-]+:iam:/.test(name)) return ['roles', name];
  const url = /^https?:/.test(name) && URL.parse(name);
  return url ? ['servers', url.origin] : undefined;
}

const addressOf = ({ name, service }: Question, home: Home): ReturnType<typeof secretAddress> =>
  (service === 'SecretsManager' ? secretAddress : parameterAddress)(name, home);

/** Says what is allowed, or throws `Forbidden`. */
function allowed(question: Question, tenant: Tenant, entry: Entry): string {
  const [field, name] = neededFor(question.name) ?? [];
  if (field && name) {
    authorize(tenant, { [field]: [name] });
    return `It may use ${name}. Outrigger does not limit what it can read with that.`;
  }
  const places = new Set<string>();
  const refusals: unknown[] = [];
  for (const home of homesOf(tenant, entry)) {
    const address = addressOf(question, home);
    try {
      if (question.isWrite) authorizeWrite(tenant, address, ownAccount);
      else keyGuard(tenant, ownAccount).key(address);
      places.add(`${address.account}, ${address.region}`);
    } catch (error) {
      refusals.push(error);
    }
  }
  if (places.size === 0) throw refusals[0];
  const verb = question.isWrite ? 'write' : 'read';
  return `It may ${verb} ${question.name} in ${question.service} (${[...places].join('; ')}).`;
}

/** A backend's keys are in whichever region it names, and in the reader role's account. Without that role, any may be meant. */
function homesOf(tenant: Tenant, { access, readerRoleArn }: Entry): Home[] {
  const home = accountOf(readerRoleArn);
  const granted = grantsOf(tenant).flatMap(({ accounts, regions }) =>
    (home ? [home] : accounts.length > 0 ? accounts : [ownAccount]).flatMap((account) =>
      regions.map((region) => ({ account, region })),
    ),
  );
  return granted.length > 0
    ? granted
    : [{ account: home || ownAccount, region: access?.region ?? 'any region' }];
}
