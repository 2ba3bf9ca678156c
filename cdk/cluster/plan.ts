import { Token } from 'aws-cdk-lib';
import * as z from 'zod';
import {
  Cluster,
  ControllerSettings,
  DeletionCap,
  Duration,
  kubeconfigFolder,
  mappingSettings,
  mostClustersInCell,
  rolloutPolicyIn,
  type Grant,
  type Registration,
} from '../../src/tools/build/infrastructure.ts';
import { defaultNamespace } from '../../src/tools/build/names.ts';
import type { Place } from '../place.ts';
import type { CellParts } from '../parts.ts';
import { AnyGrant, grantAt, grantSchema, KeyArn } from './grants.ts';
import type { ClusterOptions } from './props.ts';

/** A cluster's props, checked and with their defaults. */
export interface ClusterPlan extends Pick<
  Checked,
  | 'oidcProviderArn'
  | 'maxConcurrency'
  | 'hub'
  | 'settings'
  | 'worker'
  | 'createAccessEntry'
  | 'createPodIdentityAssociation'
> {
  name: string;
  grants: Grant[];
  reach: { eks: string } | { kubeconfig: { secretName: string; kmsKey?: string } };
  rolloutPolicy: Pick<Registration, 'propagationDelay' | 'deletionCap'>;
  installation: { name: string; namespace: string };
  place: Place;
  secretsPlace: Place;
}

const { least, usual, most } = mappingSettings.concurrency;
const concurrencyRange = `Give ${least} to ${most}, as Lambda asks`;
const Label = Cluster.shape.name;

export const ClusterInput = z.strictObject({
  grants: z.array(AnyGrant).default([]),
  eksClusterName: z
    .string()
    .refine(
      (name) => Token.isUnresolved(name) || /^[A-Za-z0-9][\w-]{0,99}$/.test(name),
      "Give the cluster's name, not its ARN",
    )
    .optional(),
  kubeconfig: z
    .strictObject({
      secretName: z
        .string()
        .regex(
          new RegExp(`^${kubeconfigFolder}[\\w/+=.@-]+$`),
          `Name the secret ${kubeconfigFolder}…, which no grant covers`,
        ),
      kmsKey: KeyArn.optional(),
    })
    .optional(),
  // The issuer in it becomes a key of the trust policy, so it cannot wait for a deployment.
  oidcProviderArn: z
    .string()
    .regex(
      /^arn:[a-z-]+:iam::\d{12}:oidc-provider\/[^${}*]+$/,
      "Write out the provider's ARN: arn:aws:iam::ACCOUNT:oidc-provider/ISSUER",
    )
    .optional(),
  createAccessEntry: z.boolean().optional(),
  createPodIdentityAssociation: z.boolean().optional(),
  maxConcurrency: z.int().min(least, concurrencyRange).max(most, concurrencyRange).default(usual),
  hub: z.boolean().optional(),
  settings: ControllerSettings.optional(),
  worker: z.boolean().optional(),
  propagationDelay: Duration.optional(),
  deletionCap: DeletionCap.optional(),
  installationName: Label.optional(),
  installationNamespace: Label.default(defaultNamespace),
});

type Checked = z.infer<typeof ClusterInput>;

export function planOf(
  cell: CellParts,
  name: string,
  props: ClusterOptions & { clusterIn?: Place; secretsIn?: Place },
  others: readonly ClusterPlan[],
): ClusterPlan {
  const refuse = (why: string): Error =>
    cell.home.mistake(`Cannot add the cluster "${name}".\n${why}`);
  const { clusterIn, secretsIn, ...plain } = props;
  const grants = z.array(grantSchema(cell.app.ownProviders)).default([]);
  const { data, error } = ClusterInput.extend({ name: Label, grants }).safeParse({
    ...plain,
    name,
  });
  if (error) throw refuse(z.prettifyError(error));
  if (data.kubeconfig && data.eksClusterName)
    throw refuse('Give eksClusterName or kubeconfig, not both.');
  if (data.worker && data.hub)
    throw refuse(
      'A hub cannot have a worker, as the cell must read its objects for the other clusters.',
    );

  const place = clusterIn ?? cell.home;
  const secretsPlace = secretsIn ?? place;
  const plan = {
    ...data,
    place,
    secretsPlace,
    grants: data.grants.map((grant) => grantAt(secretsPlace, grant)),
    reach: data.kubeconfig ? { kubeconfig: data.kubeconfig } : { eks: data.eksClusterName ?? name },
    rolloutPolicy: rolloutPolicyIn(data),
    installation: {
      name: data.installationName ?? cell.app.name,
      namespace: data.installationNamespace,
    },
  };
  const fault = [faultOf(plan, cell), unknowable(plan, cell), clashOf(plan, others)].find(Boolean);
  if (fault) throw refuse(fault);
  return plan;
}

function faultOf(
  { place, secretsPlace, reach, oidcProviderArn }: ClusterPlan,
  { home, spokes }: CellParts,
): string | undefined {
  const stranger = [place, secretsPlace].find((each) => each !== home && !spokes.includes(each));
  if (stranger)
    return `${stranger.scope.node.path} belongs to another cell. Make a Spoke for this cell in that account and region.`;
  if (oidcProviderArn === undefined) {
    return 'kubeconfig' in reach
      ? 'Only EKS has Pod Identity. Give oidcProviderArn, so that the watcher can log in to AWS.'
      : undefined;
  }
  const isElsewhere =
    !Token.isUnresolved(place.account) && !oidcProviderArn.includes(`::${place.account}:`);
  return isElsewhere
    ? `A role can trust only a provider in its own account, ${place.account}. Register the OIDC provider in that account, or set clusterIn.`
    : undefined;
}

/** The registry entry is made in the cell's stack, and no value passes between that and a spoke's. */
function unknowable(
  { place, secretsPlace, reach, grants }: ClusterPlan,
  { home }: CellParts,
): string | undefined {
  const fix =
    "is known only after a deployment, and both the cell's stack and the spoke's need it. Write it out as a literal string.";
  if (place !== home && 'eks' in reach && Token.isUnresolved(reach.eks))
    return `eksClusterName ${fix}`;
  const texts = grants.flatMap((grant) => Object.values({ ...grant, kmsKeys: [] }).flat());
  const hasToken = texts.some((text) => Token.isUnresolved(text));
  return secretsPlace !== home && hasToken ? `A name or a role in its grants ${fix}` : undefined;
}

function clashOf(plan: ClusterPlan, others: readonly ClusterPlan[]): string | undefined {
  if (others.length === mostClustersInCell)
    return `A cell serves up to ${mostClustersInCell} clusters. Make another cell.`;
  if (others.some(({ name }) => name === plan.name))
    return 'The cell already has a cluster of that name.';
  const target = ({ reach }: ClusterPlan): string =>
    'eks' in reach ? reach.eks : reach.kubeconfig.secretName;
  const twin = others.find((other) => other.place === plan.place && target(other) === target(plan));
  return twin && `"${twin.name}" is ${target(plan)} too. Add a cluster once, with all its grants.`;
}
