import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { UserError } from '../../src/tools/build/errors.ts';
import { DeletionCap, EventSenders } from '../../src/tools/build/infrastructure.ts';
import { optionalControllers } from '../../src/tools/build/optional-controllers.ts';
import { WavesInput } from '../../src/tools/build/waves.ts';
import { ClusterInput } from '../cluster/plan.ts';

/** The reference takes a field's words from here, or else from the TSDoc of the prop that it becomes. */
const locationOf = (
  what: string,
  defaultValue: string,
): z.ZodObject<Record<'account' | 'region', z.ZodOptional<z.ZodString>>, z.core.$strict> =>
  z.strictObject({
    account: z
      .string()
      .regex(/^\d{12}$/, 'An account is 12 digits')
      .optional()
      .meta({ description: `The AWS account of ${what}.`, defaultValue }),
    region: z
      .string()
      .regex(/^[a-z]+(-[a-z]+)+-\d+$/, 'Give a region such as eu-west-1')
      .optional()
      .meta({ description: `The AWS region of ${what}.`, defaultValue }),
  });
export type Location = z.infer<ReturnType<typeof locationOf>>;

const arnOf = (service: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .regex(new RegExp(`^arn:[a-z-]+:${service}:[a-z0-9-]+:\\d{12}:.+`), `Give an ARN of ${service}`)
    .optional();
const ids = (prefix: string): z.ZodArray<z.ZodString> =>
  z.array(z.string().startsWith(prefix)).min(1);

const Switch = z.stringbool({ truthy: ['true'], falsy: ['false'] }).optional();

const Cluster = ClusterInput.extend({
  ...locationOf('the cluster', "the cell's").shape,
  secretsIn: locationOf("the cluster's secrets", "the cluster's")
    .optional()
    .describe(
      "Where the cluster's secrets are. The reader role is made there, and a key's name is looked up there.",
    ),
  hub: Switch,
  worker: Switch,
  createAccessEntry: Switch,
  createPodIdentityAssociation: Switch,
  maxConcurrency: z.coerce.number().optional(),
  deletionCap: DeletionCap.extend({
    count: z.string().regex(/^\d+$/, 'Give a whole number').transform(Number).optional(),
  }).optional(),
});

export const Config = locationOf('the cell', "your AWS profile's; required with `spokes`").extend({
  // Before the construct can check it, it names the stack, which must start with a letter.
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]*$/, 'A name starts with a letter, and has a-z, 0-9 and hyphens')
    .default('outrigger')
    .meta({
      description:
        "The name of the cell and of its stack: up to 20 characters from a-z, 0-9 and inner hyphens, starting with a letter. A new name replaces the cell's queues and roles.",
      defaultValue: '`outrigger`',
    }),
  app: z.string().optional(),
  optionalControllers: z.array(z.enum(optionalControllers)).optional(),
  waves: WavesInput.extend({ autoRollback: Switch }).optional(),
  tags: z.record(z.string(), z.string()).optional(),
  alarmTopic: arnOf('sns').describe(
    'The ARN of the SNS topic that is notified when an alarm fires and when it ends.',
  ),
  encryptionKey: arnOf('kms').meta({
    description:
      "The ARN of the KMS key for the queues, the tables and the logs. The synth prints the statements that the key's policy needs.",
    defaultValue: 'keys that AWS owns',
  }),
  permissionsBoundary: z
    .string()
    .regex(/^[\w+=,.@/-]+$/, "Give the policy's name, not its ARN")
    .optional()
    .describe(
      'The name of an IAM policy that is the permissions boundary of every role. Each account must have a policy of this name.',
    ),
  vpc: z
    .strictObject({
      id: z.string().startsWith('vpc-').describe("The VPC's id."),
      subnets: ids('subnet-').describe('The ids of the subnets.'),
      securityGroups: ids('sg-').describe("The ids of the function's security groups."),
    })
    .optional()
    .describe(
      'The VPC in which the function `reconcile` runs, so that it can reach private endpoints.',
    ),
  eventEndpoint: EventSenders.optional().describe(
    'Makes a public URL to which Google and Azure can send change events, and says who may post to it.',
  ),
  /** Listed, as a stack that leaves the app is never cleaned up: it would keep a removed cluster's roles. */
  spokes: z
    .array(locationOf('the spoke', "the cell's"))
    .default([])
    .describe(
      'Each other account and region that has a cluster or secrets. Each spoke is a stack of its own.',
    ),
  clusters: z.record(z.string(), Cluster).describe('The clusters that the cell serves, by name.'),
});
export type Config = z.infer<typeof Config>;

export function readConfig(file: string): Config {
  const content = yamlIn(file);
  if (content === null) throw new UserError(`${file} is empty, or all of it is a comment.`);
  const { data, error } = Config.safeParse(content);
  if (error) throw new UserError(`${file} is not as expected:\n${z.prettifyError(error)}`);
  return { ...data, app: data.app && resolve(dirname(file), data.app) };
}

function yamlIn(file: string): unknown {
  try {
    // Every scalar stays text, so an account keeps its leading zeros.
    return parse(readFileSync(file, 'utf8'), {
      schema: 'failsafe',
      merge: true,
      maxAliasCount: 10_000,
    });
  } catch (error) {
    throw new UserError(
      `Cannot read ${file}: ${error instanceof Error ? error.message : String(error)}`,
    );
  }
}
