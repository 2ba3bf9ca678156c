// Who there is.
import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { choice, ObjectName } from '../../../shared/util/schemas.ts';
import {
  AnyPrincipal,
  apiVersion,
  GroupPrincipal,
  notSystem,
  texts,
  Time,
  UserPrincipal,
} from './fields.ts';

const prefix = (of: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .max(253)
    .optional()
    .meta({
      ...notSystem(),
      description: `What the API servers put before the name of its ${of}.`,
    });

export const AuthConfig = defineKind({
  apiVersion,
  kind: 'AuthConfig',
  plural: 'authconfigs',
  namespaced: false,
  description:
    'An identity provider that the clusters trust. Its name starts its principals, as in okta_user://alice.',
  columns: [
    { name: 'Enabled', type: 'boolean', jsonPath: '.spec.enabled' },
    { name: 'Mode', type: 'string', jsonPath: '.spec.accessMode' },
  ],
  spec: z.object({
    type: z.string().max(63).optional().describe('Such as oidc or iam. It is for people to read.'),
    enabled: z
      .boolean()
      .default(true)
      .describe('If false, no binding holds for any of its principals.'),
    usernamePrefix: prefix('users'),
    groupsPrefix: prefix('groups'),
    accessMode: choice(
      ['unrestricted', 'restricted', 'required'],
      'Who may be bound. With required, only the allowed principals and their members. With restricted, also whoever is bound in a cluster or a project.',
    ),
    allowedPrincipalIds: z
      .array(AnyPrincipal)
      .max(1000)
      .default([])
      .describe('The users and groups that accessMode admits.'),
  }),
});
export type AuthConfig = ObjectOf<typeof AuthConfig>;

const Holding = z.object({
  kind: z.string().describe("The binding's kind."),
  namespace: z.string().optional().describe("The binding's namespace."),
  name: z.string().describe("The binding's name."),
  role: z.string().describe('The RoleTemplate or GlobalRole.'),
  project: z.string().optional().describe('The Project, if it holds only there.'),
  group: z.string().optional().describe('The group through which the user has it.'),
  clusters: z.array(z.string()).describe('Where it holds, or may still hold.'),
});

export const User = defineKind({
  apiVersion,
  kind: 'User',
  plural: 'users',
  namespaced: false,
  description: 'A person, and the principals that the clusters know them by.',
  columns: [
    { name: 'Display Name', type: 'string', jsonPath: '.spec.displayName' },
    { name: 'Enabled', type: 'boolean', jsonPath: '.spec.enabled' },
  ],
  spec: z.object({
    ...texts,
    username: z.string().max(253).optional().describe('Their login. It is for people to read.'),
    principalIds: z
      .array(UserPrincipal)
      .max(50)
      .default([])
      .describe("The subjects of their bindings. With none, the plain user of this object's name."),
    enabled: z
      .boolean()
      .default(true)
      .describe('If false, their own bindings are withdrawn everywhere.'),
  }),
  status: z.object({ holds: z.array(Holding).describe('The bindings that give them anything.') }),
});
export type User = ObjectOf<typeof User>;

const Groups = z.object({
  items: z
    .array(
      z.object({
        metadata: z
          .object({ name: GroupPrincipal.describe("The group's principal.") })
          .describe('Names the group.'),
        displayName: texts.displayName,
      }),
    )
    .max(500)
    .default([])
    .describe('The groups.'),
});

export const UserAttribute = defineKind({
  apiVersion,
  kind: 'UserAttribute',
  plural: 'userattributes',
  namespaced: false,
  description: 'What a directory knows of the User of the same name.',
  columns: [{ name: 'Last Login', type: 'date', jsonPath: '.spec.lastLogin' }],
  spec: z.object({
    userName: ObjectName.optional().describe(
      "The User, for people to read. This object's name is what counts.",
    ),
    groupPrincipals: z
      .record(z.string(), Groups)
      .meta({ maxProperties: 10 })
      .default({})
      .describe('Their groups, by provider.'),
    lastLogin: Time.optional().describe('When they last logged in.'),
    lastRefresh: Time.optional().describe('When the directory was last asked.'),
  }),
});
export type UserAttribute = ObjectOf<typeof UserAttribute>;
