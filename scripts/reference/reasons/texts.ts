// What each reason means. The generation fails if this and the source disagree.

const ready = 'Ready';
const progressing = 'In progress';
const waits = 'Waits for a change';
const retried = 'Is retried';
const varies = 'Depends on the cause';
const event = 'Event only';
const output = 'Output only';

export interface Area {
  title: string;
  about: string;
  reasons: Record<string, [state: string, meaning: string, action: string]>;
}

/** `Passed` answers another process, and `import` catches `Unknown`. */
export const neverShown = ['Passed', 'Unknown'];

export const intro = `# Reasons

Each condition and each Event that Outrigger writes has a reason, which is one fixed word. This page says what each reason means and what to do about it. The message beside the reason names the key or the field, and never a value. \`outrigger logs KIND/NAME\` shows an object's history.

| State | Conditions | What happens next |
| --- | --- | --- |
| ${ready} | \`Ready=True\` | Nothing is wrong. |
| ${progressing} | \`Ready=Unknown\`, \`Reconciling=True\` | Outrigger is working on the object, or waiting for something that it expects. |
| ${waits} | \`Ready=False\`, \`Stalled=True\` | Outrigger tries again when the object changes, or when something that the object reads changes. |
| ${retried} | \`Ready=False\`, \`Reconciling=True\` | Outrigger tries again after 1 second, and doubles the wait each time, up to 10 minutes. A change also makes it try at once. |

An object recovers by itself once you fix the cause. To skip the wait for a retry, run \`outrigger reconcile KIND/NAME\`.`;

export const areas: Area[] = [
  {
    title: 'Any object',
    about: 'These reasons can appear on most kinds, including the kinds of your own controllers.',
    reasons: {
      Succeeded: [ready, 'The controller finished, and gave no reason of its own.', 'Nothing.'],
      Progressing: [
        progressing,
        'Outrigger is partway through a change. For example, it is about to write a target under a new name.',
        'If this lasts, run `outrigger doctor`.',
      ],
      Suspended: [
        progressing,
        'Somebody has [suspended](operations.md#suspending) the object, and Outrigger leaves it alone.',
        'Ask the person whom the message names. Then run `outrigger resume`.',
      ],
      Deleting: [
        progressing,
        'The object is being deleted, and Outrigger is cleaning up after it.',
        'If this lasts, run `outrigger logs KIND/NAME`.',
      ],
      Settling: [
        progressing,
        'An earlier write got no answer, so it could still create an object. Outrigger waits for that write before it finishes a deletion.',
        'Wait for up to two minutes.',
      ],
      ChildTerminating: [
        progressing,
        'An object that Outrigger has deleted is still there, because of its finalizers or its grace period.',
        'If this lasts, look at the finalizers of the object that the message names.',
      ],
      Conflict: [
        waits,
        'An object or a field that Outrigger would write belongs to someone else. For a PushSecret, the remote key belongs to someone else.',
        'For a target: rename it, [adopt](migration.md#what-adoption-does) it, or use `creationPolicy: Merge`. For a remote key: [take it over](push.md#who-owns-a-key). For fleet access: delete the RBAC object that is in the way.',
      ],
      Forbidden: [
        waits,
        "Outrigger itself refused, and made no call. Usually the namespace has no grant for the key, role, server or generator. It also refuses if the backend's `conditions` leave out the namespace, if a credential is in another namespace, if a login would use Outrigger's own identity, or if the deployment does not allow the kind in `target.manifest` or `keyRef`. A target cannot be a ServiceAccount token or a bootstrap token either.",
        'Correct the spec, or add [the grant](backends.md#grants) and deploy. `outrigger grants -n NAMESPACE` shows what is granted. For `target.manifest`, [allow the kind](external-secrets.md#other-kinds-of-target).',
      ],
      NotPermitted: [
        retried,
        'The Helm chart does not let Outrigger read that namespace, or request a token for that ServiceAccount.',
        "Add the ServiceAccount to [the chart's](values.md) `tokenAccounts`, or the namespace to its `namespaces`.",
      ],
      InvalidSpec: [
        waits,
        "The object, or another object that the controller read, does not fit its schema. A sync window's `schedule` that is not valid cron also gives this reason.",
        'Correct the field that the message names.',
      ],
      Rejected: [
        waits,
        'The API server refused a write as invalid or too large.',
        'Correct the field that the message names.',
      ],
      ImmutableField: [
        waits,
        'Outrigger would have to change an immutable field of an object, and it is not allowed to delete that object and create it again.',
        'Undo your change. Or delete the object that the message names, so that Outrigger creates it again.',
      ],
      ReferenceNotFound: [
        waits,
        'The object that a reference names does not exist. Examples are a `keyRef`, and the Secret of a CA injection.',
        'Create the object, or correct the reference.',
      ],
      ReferenceNotReady: [
        waits,
        'The object that a reference names exists, but does not have the field yet.',
        'Wait for the field, or correct the reference.',
      ],
      TooManyReads: [
        waits,
        'The object reads too many sources or other objects. Together, their names exceed [the limit](external-secrets.md#limits).',
        'Split the object in two.',
      ],
      DeletionCapped: [
        waits,
        'The change would delete data, and the cluster has reached its cap on deletions. Outrigger keeps the data.',
        'Undo the change, or [allow the deletions](operations.md#the-cap-on-deletions).',
      ],
      KubernetesError: [
        retried,
        'A call to the API server failed or was forbidden.',
        'If this lasts, run `outrigger doctor`.',
      ],
      LedgerUnavailable: [
        retried,
        "Outrigger could not read or write one of the cell's tables in DynamoDB.",
        'If this lasts, run `outrigger doctor`.',
      ],
      RegistryUnavailable: [
        retried,
        "Outrigger could not read the list of a hub's clusters from the registry.",
        'If this lasts, run `outrigger doctor`.',
      ],
      CellUnavailable: [
        retried,
        "A worker cannot reach its cell. It needs the cell for a hub's objects, and for sources that go through waves.",
        'If this lasts, check that the cluster can reach AWS.',
      ],
      Timeout: [
        retried,
        'The reconcile ran out of time.',
        'If this lasts, run `outrigger doctor`.',
      ],
      ListUnsettled: [
        retried,
        'New objects kept appearing in a list while the controller read it.',
        'Wait until the burst of new objects has ended.',
      ],
      ControllerError: [
        retried,
        'The controller threw an unexpected error, which is a bug. One such error is not retried: a read or a write of a kind that the controller has not declared.',
        '`outrigger logs KIND/NAME` shows the stack. If the errors began with a deployment, [roll it back](operations.md#rolling-the-functions-back).',
      ],
    },
  },
  {
    title: 'ExternalSecret and ExternalConfigMap',
    about:
      'A failure leaves the target as it was. The [reasons of a backend](#backends) also appear on the objects that read through it. [`outrigger plan`](migration.md#first-grants-and-a-plan) tries out a corrected spec without writing anything.',
    reasons: {
      Synced: [
        ready,
        'The target is up to date. If the target is not refreshed when its sources change, the message says why.',
        'Nothing.',
      ],
      Provisioned: [
        ready,
        'A ClusterExternalSecret or a ClusterExternalConfigMap has created its object in each namespace.',
        'Nothing. Each of those objects has a status of its own.',
      ],
      Deleted: [
        ready,
        'All the sources are gone, and `deletionPolicy: Delete` has removed the target.',
        'Nothing.',
      ],
      Drifted: [
        ready,
        'Somebody edited a target that has `creationPolicy: Orphan`. The edit stays until the next refresh.',
        'To undo the edit now, add or change any label of the object. Under `refreshPolicy: CreatedOnce` or `refreshInterval: 0`, change that setting instead.',
      ],
      Held: [
        ready,
        'Somebody has put a [hold](operations.md#rotating-safely) on a source, with `outrigger hold` or `outrigger rollback`. The target gets no newer version.',
        'Ask the person whom the message names. Then run `outrigger unhold` or `outrigger push`.',
      ],
      Delayed: [
        ready,
        "A source has a new version, which waits for the cluster's `propagationDelay`, for its wave, or for a sync window.",
        'Nothing. `outrigger push` delivers the version now.',
      ],
      Stopped: [
        ready,
        'The latest version of a source [failed in a wave](waves.md#when-a-version-stops), or was rolled back. The message names the workload, the reader or the alarm.',
        'Put a good value in the store, or run [`outrigger rollback`](operations.md#go-back-to-an-earlier-version). If the version was not at fault, run `outrigger push --force`.',
      ],
      VersionUnavailable: [
        waits,
        'Outrigger must write the target, but a hold, a delay or a wave keeps the latest version of a source back, and the store cannot serve an earlier version.',
        'Wait for the delay or the wave, or run `outrigger push` to deliver the latest version now.',
      ],
      AwaitingHandover: [
        progressing,
        "The object is set to adopt a target or a remote key, but ESO's object still writes it.",
        '[Finish the adoption](migration.md#what-adoption-does) with `outrigger adopt`.',
      ],
      Released: [
        waits,
        '`outrigger release` has handed the target or the remote keys back to ESO.',
        'Delete this object. To return to Outrigger, run `outrigger adopt`.',
      ],
      BackendNotFound: [
        waits,
        'The backend does not exist, or no backend matches the selector.',
        'Create the backend, or correct the reference. Check its `kind` too.',
      ],
      TemplateNotFound: [
        waits,
        'The ConfigMap, the Secret or the key that `templateFrom` names does not exist.',
        'Create it, or correct the reference.',
      ],
      KeyNotFound: [
        waits,
        'The key or the version does not exist in the store, the secret is scheduled for deletion, or a `find` matches nothing.',
        'Restore the key, correct its name, or make the entry `optional`.',
      ],
      PropertyNotFound: [
        waits,
        'The value has no such property. A webhook backend also gives this reason if its `result.jsonPath` finds nothing, and Outrigger retries that case.',
        'Add the property, correct its name, or make the entry `optional`.',
      ],
      InvalidProperty: [
        waits,
        'The `property` is not a valid [path](properties.md), or is past a limit.',
        'Correct the `property`.',
      ],
      InvalidJSON: [
        waits,
        '`property` needs JSON in UTF-8, and `extract` and `merge` need a JSON object. The value is something else.',
        'Correct the value in the store, or read it whole under `data`.',
      ],
      EmptyValue: [
        waits,
        'A TLS Secret has a value in `tls.crt` or `tls.key`, and the new value is empty. Outrigger keeps the Secret as it is.',
        'Check that the source has that part, in a PEM type that the template asks for. An encrypted key has a type of its own. If you want the value empty, delete the Secret, and Outrigger creates it again that way.',
      ],
      KeyMismatch: [
        waits,
        'A TLS Secret has a certificate and its key, and the new key does not belong to the new certificate. Outrigger keeps the Secret as it is.',
        'Store a certificate and a key that belong together. In a chain, put your own certificate first.',
      ],
      InvalidEncoding: [
        waits,
        'A value does not fit the `decodingStrategy`, or it is not UTF-8 where the target needs text.',
        'Correct the value or the `decodingStrategy`. To carry bytes as text, pipe them to `b64enc` in a template.',
      ],
      NullByte: [
        waits,
        'A value holds a NUL byte, and `nullBytePolicy` is `Fail`.',
        'Correct the value, or set `nullBytePolicy: Ignore`.',
      ],
      InvalidKey: [
        waits,
        'A key of the target would have an empty name, or a name that Kubernetes refuses.',
        'Add a `conversionStrategy` or a `rewrite`.',
      ],
      KeyCollision: [
        waits,
        'Two values would get the same key in the target.',
        'Rename one of them, or add a `rewrite` that keeps them apart.',
      ],
      InvalidPattern: [
        waits,
        'A regular expression is not valid, or is past [a limit](templates.md#limits).',
        'Correct the field that the message names.',
      ],
      TemplateError: [
        waits,
        'A template is not valid, fails, or is past [a limit](templates.md#limits).',
        'Correct the template. The message has the field, the line and the column.',
      ],
      InvalidRemoteRef: [
        waits,
        'The store does not take a key or a version of that form, or does not support what the entry asks for.',
        "Correct the entry. [The provider's page](backends.md) says what a key looks like.",
      ],
      TooLarge: [
        waits,
        'The values exceed a limit of [a target](external-secrets.md#limits), [a generator](generators.md#limits) or [a push](push.md#what-is-pushed). The message names the limit.',
        'Split the object in two.',
      ],
      TooManyMatches: [
        waits,
        'A `find` or a folder has over 500 matches. The same reason appears if the store has over 10,000 names under the path, and Outrigger retries that case.',
        'Narrow the search, or give a longer path.',
      ],
      TargetMissing: [
        waits,
        '`creationPolicy: Merge` has no target to merge into, or somebody deleted a target that has `creationPolicy: Orphan`.',
        'For `Merge`, create the target. For `Orphan`, add or change any label of the object, or [change a refresh policy that ignores edits](external-secrets.md#refreshing).',
      ],
    },
  },
  {
    title: 'Generators',
    about:
      'These reasons appear on a generator, on the objects that name it, or on their GeneratorState.',
    reasons: {
      Valid: [ready, 'The generator can be used.', 'Nothing.'],
      Issuing: [
        progressing,
        'Outrigger is waiting for a generator to issue a credential.',
        "If this lasts, look at the status of the object's GeneratorState.",
      ],
      CredentialExpiring: [
        waits,
        'The credential in the target has less than a sixth of its life left, and has not been replaced. Outrigger keeps trying.',
        'Fix the cause that the message names, before the time that it gives.',
      ],
      GeneratorNotFound: [
        waits,
        'The generator that `generatorRef` names does not exist.',
        'Create the generator, or correct the reference.',
      ],
      InvalidGenerator: [
        waits,
        "The generator's spec asks for something impossible, such as more digits than a password's length. The same reason appears if a generator returns no value for one of its keys, and Outrigger retries that case.",
        'Correct the generator.',
      ],
      CompanionMissing: [
        waits,
        'The object had generated values, and neither the companion nor the target can supply them. Outrigger does not make new ones unasked.',
        '[Restore the target or the companion](external-secrets.md#losing-and-restoring). For new values, give the annotation `force-sync` a new value.',
      ],
    },
  },
  {
    title: 'Backends',
    about:
      'These reasons appear on a backend, and the failures also appear on the objects that use it. None of them changes a target.',
    reasons: {
      Reached: [ready, 'The store has answered a real call.', 'Nothing.'],
      Unverified: [
        ready,
        "The ClusterExternalBackend takes its credentials from each reader's namespace, so Outrigger has no credentials with which to test the backend itself.",
        'Look at the status of its readers.',
      ],
      CredentialNotFound: [
        waits,
        'A Secret, a ConfigMap or a ServiceAccount that the backend names does not exist, or its key is missing or empty.',
        'Create the object or the key, or correct the reference.',
      ],
      InvalidBackend: [
        waits,
        'A URL, a header, a certificate, a role or a tag in the backend is not valid.',
        'Correct the field that the message names.',
      ],
      AccessDenied: [
        retried,
        "Outrigger's grants allow the call, but IAM, KMS or the store refused the call or the login. If an IAM policy allows only certain secrets, AWS can also give this answer for a secret that does not exist.",
        "Check that the key exists. Then check its policy, its KMS key, and the role's trust policy or Vault's policy.",
      ],
      BackendUnavailable: [
        retried,
        'The store throttled the call, timed out, gave an incomplete answer, or has a certificate that Outrigger does not trust. Vault also gives this reason if it is sealed or has no such mount.',
        'Check the store, its quota, and [the network path to it](deployment.md#network-reach).',
      ],
      KeyDisabled: [
        retried,
        'The version that a reader needs is disabled or destroyed.',
        'Enable the version, or add a new one.',
      ],
      AmbiguousKey: [
        retried,
        'Several secrets in the store have the name that the entry gives.',
        "Rename one of them, or use the secret's id as the key.",
      ],
    },
  },
  {
    title: 'PushSecret',
    about:
      'A PushSecret can also have the reasons of [a backend](#backends), and those of [an ExternalSecret](#externalsecret-and-externalconfigmap) that concern templates, keys and adoption.',
    reasons: {
      Synced: [ready, 'Every value is pushed.', 'Nothing.'],
      Provisioned: [
        ready,
        'A ClusterPushSecret has created its PushSecret in each namespace.',
        'Nothing.',
      ],
      SourceNotFound: [
        waits,
        'The Secret that `selector.secret` names does not exist.',
        'Create the Secret, or correct the selector.',
      ],
      InvalidValue: [
        waits,
        'The store cannot take the value in that form. For example, a value for Vault needs a `property` unless it is a JSON object.',
        'Do what the message says.',
      ],
      InvalidMetadata: [
        waits,
        "An entry's `metadata` has a setting that [the store](push.md#the-stores) does not support.",
        'Correct the setting. The message lists those that are supported.',
      ],
      GeneratedValueLost: [
        waits,
        'One remote key of a generated value is missing, and Outrigger cannot read the value back from the other keys.',
        'Restore the key. For new values in all the keys, give the annotation `force-sync` a new value.',
      ],
      Loop: [
        waits,
        'The pushed Secret is filled from the key that it is pushed to, or the PushSecret has pushed 30 times in 10 minutes.',
        '[Break the loop](push.md#loops).',
      ],
      Contended: [
        retried,
        'Another writer kept changing the remote key during the push.',
        'If this lasts, find the other writer.',
      ],
    },
  },
  {
    title: "ESO's own kinds",
    about:
      "When Outrigger serves ESO's objects [in place](migration.md#in-place), it uses ESO's reasons, so that your alerts keep working. The message of a failure starts with one of the other reasons on this page.",
    reasons: {
      SecretSynced: [ready, "The ExternalSecret's target is up to date.", 'Nothing.'],
      SecretDeleted: [
        ready,
        "`deletionPolicy: Delete` has removed the ExternalSecret's target.",
        'Nothing.',
      ],
      Valid: [ready, 'The SecretStore or ClusterSecretStore can be used.', 'Nothing.'],
      SecretSyncedError: [
        varies,
        'The ExternalSecret has failed.',
        'Look up the reason that starts the message.',
      ],
      Errored: [
        varies,
        'The PushSecret has failed.',
        'Look up the reason that starts the message.',
      ],
      InvalidProviderConfig: [
        varies,
        'The SecretStore or ClusterSecretStore has failed.',
        'Look up the reason that starts the message.',
      ],
    },
  },
  {
    title: 'Rollouts and CA injection',
    about:
      'Outrigger writes no status on workloads or webhook configurations, so these reasons appear in Warning Events. For a webhook configuration, the Event is in the namespace `default`.',
    reasons: {
      UnsupportedWorkloadRef: [
        waits,
        "An Argo Rollout's `workloadRef` names something other than a Deployment, so Outrigger cannot roll it.",
        'Move the Pod template into the Rollout, or into a Deployment.',
      ],
      InvalidSource: [
        waits,
        'The annotation `outrigger.dev/ca-from` does not have the form `NAMESPACE/SECRET`.',
        'Correct the annotation.',
      ],
      InvalidCertificate: [
        waits,
        "The Secret's `ca.crt` has no certificate, a damaged certificate, or another PEM block such as a private key.",
        'Put only certificates in `ca.crt`.',
      ],
      ReferenceNotFound: [
        waits,
        'The Secret that `outrigger.dev/ca-from` names does not exist.',
        'Create the Secret, or correct the annotation.',
      ],
      Forbidden: [
        waits,
        'The Secret does not allow CA injection.',
        "Annotate the Secret with `outrigger.dev/allow-ca-injection: 'true'`.",
      ],
    },
  },
  {
    title: "A hub's objects",
    about:
      'These reasons appear on an object in a hub whose controller writes to other clusters. The [fleet access](access.md) kinds are such objects.',
    reasons: {
      Distributing: [
        progressing,
        'A cluster has not yet confirmed the latest change.',
        'If this lasts, run `outrigger doctor`.',
      ],
      RemovalPending: [
        progressing,
        'A cluster has not yet confirmed a removal. For fleet access, the access may still work there.',
        'If this lasts, run `outrigger doctor`.',
      ],
      NotAHub: [
        waits,
        'Objects of this kind take effect only in a hub, and this cluster is not a hub.',
        'Create the object in the hub.',
      ],
      NotRegistered: [
        waits,
        'The object names a cluster that is not in the cell.',
        'Add the cluster to the cell. If it is gone for good, [abandon it](access.md#taking-access-away).',
      ],
      Superseded: [
        retried,
        'The controller runs once for the hub, and again for each cluster. The run for this cluster returned different objects from the run for the hub.',
        "If this lasts, make the controller's output independent of clocks and randomness.",
      ],
      Expired: [
        retried,
        'The controller returns objects whose `expiresAt` has passed.',
        'If this lasts, make the controller leave those objects out.',
      ],
    },
  },
  {
    title: 'Fleet access',
    about: 'These reasons appear on the kinds of [`access.outrigger.dev`](access.md).',
    reasons: {
      Bound: [ready, "Every cluster has the binding's RBAC.", 'Nothing.'],
      Provisioned: [ready, "The clusters have the role's ClusterRole.", 'Nothing.'],
      Connected: [
        ready,
        "The cluster's heartbeat is current, and its API server answers.",
        'Nothing.',
      ],
      Enabled: [ready, 'The User or the AuthConfig is enabled.', 'Nothing.'],
      Valid: [ready, 'The Project or the UserAttribute can be used.', 'Nothing.'],
      Disabled: [
        ready,
        "For a User, the user's own bindings are withdrawn from every cluster. For an AuthConfig, the withdrawal has begun.",
        'For an AuthConfig, run `outrigger access list` to see what is left.',
      ],
      Expired: [
        ready,
        'The binding has passed its `expiresAt`, and every cluster has confirmed the withdrawal.',
        'Nothing, or set a later `expiresAt`.',
      ],
      UserDisabled: [
        ready,
        "The binding's User is disabled, and every cluster has confirmed the withdrawal.",
        'Nothing.',
      ],
      ProviderDisabled: [
        ready,
        "The binding's AuthConfig is disabled, and every cluster has confirmed the withdrawal.",
        'Nothing.',
      ],
      Empty: [ready, 'The binding has nobody to bind.', "Check the binding's subject."],
      Silent: [
        progressing,
        "The cluster's heartbeat is not current.",
        'If this lasts, run `outrigger doctor`.',
      ],
      Unreachable: [
        waits,
        "The cluster's API server does not answer Outrigger.",
        'If this lasts, run `outrigger doctor`.',
      ],
      UserNotFound: [
        waits,
        "The User does not exist, or no User has the binding's principal any more.",
        'Create the User, or correct the name.',
      ],
      AuthConfigNotFound: [
        waits,
        'No AuthConfig has the name that the principal starts with.',
        'Create the AuthConfig, or correct the principal.',
      ],
      ClusterNotFound: [
        waits,
        'The hub has no Cluster object of that name.',
        'Create the Cluster, or correct the name.',
      ],
      ProjectNotFound: [
        waits,
        'The Project does not exist.',
        'Create the Project, or correct the name.',
      ],
      GlobalRoleNotFound: [
        waits,
        'The GlobalRole does not exist.',
        'Create the GlobalRole, or correct the name.',
      ],
      RoleTemplateNotFound: [
        waits,
        'The RoleTemplate does not exist. If it is only inherited from, the other rules still apply.',
        'Create the RoleTemplate, or correct the name.',
      ],
      InheritanceCycle: [
        waits,
        'RoleTemplates inherit from each other in a cycle. Their rules still apply.',
        'Break the cycle that the message shows.',
      ],
      NotAllowed: [
        waits,
        "The AuthConfig's `accessMode` does not admit a principal. The User's other principals are still bound.",
        'Add the principal to `allowedPrincipalIds`, or remove it from the User.',
      ],
      SystemSubject: [
        waits,
        "A principal would give a name that starts with `system:`. The User's other principals are still bound.",
        "Correct the principal, or the AuthConfig's prefix.",
      ],
      WrongContext: [
        waits,
        "The RoleTemplate's `context` does not allow this kind of binding.",
        'Bind another RoleTemplate.',
      ],
      WrongNamespace: [
        waits,
        'The object is not in the namespace that is named after its cluster.',
        'Move the object to that namespace.',
      ],
      Unguarded: [
        retried,
        'The hub lacks one of the admission policies that [prevent escalation](access.md#no-escalation). Outrigger grants nothing new.',
        'Review the objects that were written meanwhile. Then upgrade the chart.',
      ],
    },
  },
  {
    title: 'Your own controllers',
    about:
      'These reasons point to a fault in [a controller](controllers.md) or its settings. A controller can also give reasons of its own: `TerminalError` waits for a change, and `RetryableError` is retried. Their messages go into status as they are, so keep secret values out of them. Once a reconcile has read a Secret, Outrigger withholds the message of any other error.',
    reasons: {
      InvalidSettings: [
        waits,
        "The cluster's [settings](controllers.md#settings) do not fit the controller's schema.",
        'Correct the settings that the message names, and deploy.',
      ],
      InvalidOutcome: [
        waits,
        'What the controller returned has the wrong shape.',
        'Correct the field that the message names.',
      ],
      InvalidChild: [
        waits,
        'The controller returned an object of a kind that it has not declared, the same object twice, or an object in a place where it may not write.',
        'Declare the kind, or correct the object.',
      ],
      TooManyChildren: [
        waits,
        'The controller returned over 2,000 objects and patches for one owner.',
        'Split the owner in two.',
      ],
      InvalidRequest: [
        waits,
        'A name or a selector cannot be sent to the API server.',
        'Correct the name or the selector.',
      ],
      InvalidInventory: [
        waits,
        'Somebody has damaged the annotation that lists the objects which the controller has created.',
        'Restore the annotation, or remove it.',
      ],
      NotFound: [
        waits,
        'The controller returned a patch for an object that does not exist.',
        'Create the object, or leave out the patch.',
      ],
      KindUndeclared: [
        waits,
        "The controller no longer returns an object, but you have removed that object's kind from its `owns` or `patches`, so Outrigger may not clean the object up. If the object is a hub's child in another cluster, Outrigger retries.",
        'Declare the kind again for one release.',
      ],
      ReferenceForbidden: [
        waits,
        'A reference names an object in another namespace, which it may not do.',
        'Refer to an object in the same namespace.',
      ],
      Unsettled: [
        retried,
        'Four runs in a row each changed an object that the controller both writes and reads.',
        "Make the controller's output independent of clocks and randomness.",
      ],
    },
  },
  {
    title: 'Events about changes',
    about:
      "Outrigger records a Normal Event on an object when it changes something for that object. A failure also records a Warning Event, with the failure's reason.",
    reasons: {
      Created: [event, 'Outrigger created the object that the message names.', 'Nothing.'],
      Updated: [event, 'Outrigger changed the object that the message names.', 'Nothing.'],
      Adopted: [event, 'Outrigger became the owner of an existing object.', 'Nothing.'],
      Deleted: [event, 'Outrigger deleted the object that the message names.', 'Nothing.'],
      Released: [event, 'Outrigger stopped managing an object, and left it in place.', 'Nothing.'],
      Changed: [
        event,
        'One reconcile made over ten changes. This Event counts those that have no Event of their own.',
        '`outrigger logs KIND/NAME` lists them.',
      ],
      Applied: [
        event,
        "Another cluster has confirmed that it has the objects for a hub's object.",
        'Nothing.',
      ],
      Removed: [event, 'Another cluster has confirmed that it removed those objects.', 'Nothing.'],
    },
  },
  {
    title: 'Commands and logs',
    about:
      "These reasons are not written to an object's status. You see them in the output of commands such as `outrigger get` and `outrigger reconcile`, or in the log.",
    reasons: {
      NotSeen: [
        output,
        'No controller has reconciled the object since it was created or last edited.',
        'If this lasts, run `outrigger doctor`.',
      ],
      Gone: [
        output,
        'The object does not exist.',
        'Check its name, its namespace and the cluster.',
      ],
      NoController: [
        output,
        'The deployed app has no controller for that kind.',
        'Check the kind, or turn on its controller.',
      ],
      OtherHost: [
        output,
        'You asked the cell to reconcile, but [a process has taken over the cluster](hosts.md#moving-between-hosts).',
        'Run the command with `--standalone`.',
      ],
      NotServed: [
        output,
        "The object is left to another controller. An example is one of ESO's objects whose store lacks `controller: outrigger`.",
        'Nothing.',
      ],
      Postponed: [
        output,
        "Outrigger put the reconcile off for a moment, for example so that one namespace's slow templates do not delay other namespaces.",
        'Nothing.',
      ],
    },
  },
];
