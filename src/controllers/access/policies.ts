// The functions may grant anything, so the API server must check who asks them to.
import { RetryableError, type Context, type Kind } from '../../shared/index.ts';
import { ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding } from '../../shared/kinds.ts';
import { bindingKinds } from './kinds/bindings.ts';
import { clusterLabel, group, projectLabel } from './kinds/fields.ts';
import { AuthConfig, User, UserAttribute } from './kinds/identities.ts';
import { Cluster, Project } from './kinds/places.ts';
import { GlobalRole, RoleTemplate } from './kinds/roles.ts';
import { apiGroup } from './rbac.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

type Spec = NonNullable<ValidatingAdmissionPolicy['spec']>;

type Rule = NonNullable<NonNullable<Spec['matchConstraints']>['resourceRules']>[number];

/** In CEL: when it applies, whether the caller may, and the message if not. */
type Check = Record<'when' | 'may' | 'message', string>;

interface Guard {
  name: string;
  match: Spec['matchConstraints'];
  checks: Check[];
}

const writesTo = (
  kinds: readonly Kind[],
  suffixes: string[],
  operations: Rule['operations'] = ['CREATE', 'UPDATE'],
): Rule => ({
  ...{ apiGroups: [group], apiVersions: ['*'], operations },
  resources: kinds.flatMap(({ plural }) => suffixes.map((suffix) => plural + suffix)),
});

const allowed = (verb: string, resource: string, name: string, namespace = "''"): string =>
  `authorizer.group('${group}').resource(${resource}).namespace(${namespace}).name(${name}).check('${verb}').allowed()`;

/** Without its status or its finalizer, an object would forget what it has yet to withdraw. */
const changesGrant = `oldObject == null || object == null || object.spec != oldObject.spec
  || request.?subResource.orValue('') == 'status'
  || oldObject.metadata.?finalizers.orValue([]).exists(each,
    each.startsWith('outrigger.dev/') && !(each in object.metadata.?finalizers.orValue([])))`;

const labelIn = (object: string, label: string): string =>
  `(${object} == null || !has(${object}.metadata.labels) ? '' : ${object}.metadata.labels[?'${label}'].orValue(''))`;

const clusterOfBinding =
  "object.spec.?clusterName.orValue(object.spec.?projectName.orValue('').split(':')[0])";

const granting: Check = {
  when: changesGrant,
  may: allowed(
    'bind',
    `has(object.spec.globalRoleName) ? '${GlobalRole.plural}' : '${RoleTemplate.plural}'`,
    'has(object.spec.globalRoleName) ? object.spec.globalRoleName : object.spec.roleTemplateName',
    // A tenant's namespace may happen to have a cluster's name.
    `!has(object.spec.globalRoleName) && ${labelIn('namespaceObject', clusterLabel)} == ${clusterOfBinding} ? request.namespace : ''`,
  ),
  message: `'To write this binding, you need the verb bind on '
    + (has(object.spec.globalRoleName) ? '${GlobalRole.plural}.${group}/' + object.spec.globalRoleName
      : '${RoleTemplate.plural}.${group}/' + object.spec.roleTemplateName) + '.'`,
};

/** To disable a User must be easy. To delete one that is disabled can free a principal that it shares. */
const widensUser = `object == null ? !oldObject.spec.enabled
  : object.spec.principalIds != oldObject.spec.principalIds || (object.spec.enabled && !oldObject.spec.enabled)`;

const escalating: Check = {
  when: `request.kind.kind == 'User' && oldObject != null ? (${widensUser}) : ${changesGrant}`,
  may: allowed(
    'escalate',
    'request.resource.resource',
    '(object == null ? oldObject : object).metadata.name',
  ),
  message: `'This could widen access, so you need the verb escalate on ' + request.resource.resource + '.${group}.'`,
};

function labelling(label: string, { plural }: Kind): Check {
  const [value, old] = [labelIn('object', label), labelIn('oldObject', label)];
  return {
    when: `${value} != ${old}`,
    may: `[${value}, ${old}].all(name, name == '' || ${allowed('escalate', `'${plural}'`, 'name')})`,
    message: `'To change the label ${label}, you need the verb escalate on ${plural}.${group}, for the old name and the new.'`,
  };
}

const guards: Guard[] = [
  {
    name: `bind.${group}`,
    match: { resourceRules: [writesTo(bindingKinds, ['', '/status'])] },
    checks: [granting],
  },
  {
    name: `escalate.${group}`,
    match: {
      resourceRules: [
        writesTo([RoleTemplate, GlobalRole], ['', '/status']),
        // A new Cluster or Project brings bindings to life.
        writesTo([Cluster, Project, UserAttribute], ['']),
        // Without its AuthConfig, the provider local admits everybody.
        writesTo([AuthConfig, User], [''], ['CREATE', 'UPDATE', 'DELETE']),
      ],
    },
    checks: [escalating],
  },
  {
    name: `labels.${group}`,
    match: {
      // The subresources of a namespace take labels too.
      resourceRules: [
        {
          ...{ apiGroups: [''], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'] },
          resources: ['namespaces', 'namespaces/status', 'namespaces/finalize'],
        },
      ],
    },
    checks: [labelling(projectLabel, Project), labelling(clusterLabel, Cluster)],
  },
];

const oneLine = (expression: string): string => expression.replace(/\s*\n\s*/g, ' ');

function objectsOf({
  name,
  match,
  checks,
}: Guard): [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding] {
  const validations = checks.map(({ when, may, message }) => ({
    expression: oneLine(`!(${when}) || ${may}`),
    messageExpression: oneLine(message),
    reason: 'Forbidden',
  }));
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: { failurePolicy: 'Fail', matchConstraints: match, validations },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];
}

export const policyKinds = [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding] as const;

/** For each controller that grants anything. It has to pass the policies itself, to write status. */
export const guarded = {
  hub: true,
  installs: guards.flatMap(objectsOf),
  extraRules: [
    // Kubernetes lets nobody grant what they lack, but for these verbs.
    { apiGroups: [apiGroup], resources: ['clusterroles'], verbs: ['bind', 'escalate'] },
    {
      apiGroups: [group],
      resources: [RoleTemplate.plural, GlobalRole.plural],
      verbs: ['bind', 'escalate'],
    },
    { apiGroups: [group], resources: [Cluster.plural, Project.plural], verbs: ['escalate'] },
  ],
};

/** Throws unless the hub enforces every policy. What is granted then stays, and the retries see to its expiry. */
export async function requirePolicies(
  ctx: Pick<Context<(typeof policyKinds)[number]>, 'get'>,
): Promise<void> {
  const lacking = await Promise.all(
    guards.map(async ({ name }) => {
      const [policy, binding] = await Promise.all([
        ctx.get(ValidatingAdmissionPolicy, { name }, { ignoreStatus: true }),
        ctx.get(ValidatingAdmissionPolicyBinding, { name }),
      ]);
      const { policyName, validationActions = [], matchResources } = binding?.spec ?? {};
      const isBound = policyName === name && validationActions.includes('Deny') && !matchResources;
      return isBound && policy?.spec?.failurePolicy === 'Fail' ? [] : [name];
    }),
  );
  if (lacking.flat().length === 0) return;
  throw new RetryableError(
    'Unguarded',
    `The hub does not enforce the ValidatingAdmissionPolicy ${lacking.flat().join(', ')}. Review the access objects that were written without it, and then upgrade the chart.`,
  );
}
