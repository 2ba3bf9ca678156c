/**
 * A grant says what some namespaces may read and write. `*` matches any characters. In a key or a role,
 * `${cluster}` and `${namespace}` expand to the cluster's and the namespace's name. They must stand between slashes.
 */
export interface GrantProps {
  /** The namespaces that this grant applies to. */
  readonly namespaces: string[];
  /** The secrets that the namespaces may read in Secrets Manager, by name, such as `teams/${namespace}/*`. */
  readonly secretsManager?: string[];
  /** The parameters that the namespaces may read in Parameter Store, by name, with the leading slash. */
  readonly parameterStore?: string[];
  /** The secrets that a PushSecret may write and delete in Secrets Manager, by name. */
  readonly writeSecretsManager?: string[];
  /** The parameters that a PushSecret may write and delete, by name, with the leading slash. */
  readonly writeParameterStore?: string[];
  /** The keys that a PushSecret may write and delete in Vault, as `mount/path`. */
  readonly writeVault?: string[];
  /** The secrets that a PushSecret may write and delete in Google Secret Manager, as `project/name`. */
  readonly writeGcpsm?: string[];
  /** The secrets that a PushSecret may write and delete in Azure Key Vault, as `host/name` in lower case. */
  readonly writeAzurekv?: string[];
  /**
   * The Secrets that a PushSecret may write and delete through a `kubernetes` backend, as
   * `namespace/name`.
   */
  readonly writeKubernetes?: string[];
  /**
   * The ARNs of the KMS keys that encrypt this grant's secrets and parameters. Keys that AWS manages need
   * no entry.
   */
  readonly kmsKeys?: string[];
  /**
   * The AWS accounts in which the secrets and parameters are granted.
   * @defaultValue the account of `secretsIn`
   */
  readonly accounts?: string[];
  /**
   * The AWS regions in which the secrets and parameters are granted.
   * @defaultValue the region of `secretsIn`
   */
  readonly regions?: string[];
  /** The ARNs of the IAM roles that a backend may assume. */
  readonly roles?: string[];
  /**
   * The HTTP servers that a backend or generator may call, by origin, such as
   * `https://vault.example.com:8200`.
   */
  readonly servers?: string[];
  /**
   * The audiences that a backend may request for a ServiceAccount's token, besides the usual audience of
   * its store.
   */
  readonly audiences?: string[];
  /** The kinds of generator that may ask a server to issue credentials, such as `ECRAuthorizationToken`. */
  readonly generators?: string[];
}

/** A grant with fields that providers add, each a list of patterns. */
export type ProviderGrantProps = GrantProps & Readonly<Record<string, string[] | undefined>>;

export interface ClusterOptions {
  /**
   * What each namespace of the cluster may read and write.
   * @defaultValue none, so only a backend with AWS credentials of its own works
   */
  readonly grants?: (GrantProps | ProviderGrantProps)[];
  /**
   * The cluster's name in EKS. The cluster's authentication mode must allow access entries.
   * @defaultValue the cluster's name in the cell
   */
  readonly eksClusterName?: string;
  /**
   * For a cluster outside EKS: the secret in Secrets Manager that holds a kubeconfig for the functions.
   * Store it in the account and region that the cluster is given.
   */
  readonly kubeconfig?: {
    /** The secret's name. It must start with `outrigger_clusters/`, which no grant covers. */
    readonly secretName: string;
    /** The ARN of the KMS key that encrypts the secret. A key that AWS manages needs no entry. */
    readonly kmsKey?: string;
  };
  /**
   * The IAM OIDC provider of the cluster's ServiceAccounts. With it, the watcher or the worker logs in to
   * AWS by IRSA.
   * @defaultValue none, so EKS Pod Identity is used
   */
  readonly oidcProviderArn?: string;
  /**
   * Whether the deployment makes the EKS access entry. With `false`, you make it yourself.
   * @defaultValue `true`
   */
  readonly createAccessEntry?: boolean;
  /**
   * Whether the deployment makes the Pod Identity association. With `false`, you make it yourself.
   * @defaultValue `true`
   */
  readonly createPodIdentityAssociation?: boolean;
  /**
   * How many invocations of `reconcile` may work on the cluster at once: 2 to 1,000.
   * @defaultValue `5`
   */
  readonly maxConcurrency?: number;
  /**
   * Whether the cluster is a hub. A hub's objects may have children in every cluster of the cell, which
   * the `access` controllers need.
   * @defaultValue `false`
   */
  readonly hub?: boolean;
  /**
   * Names and values that your own controllers get from `ctx.settings` in this cluster. They are stored in
   * clear text.
   * @defaultValue none
   */
  readonly settings?: Readonly<Record<string, string>>;
  /**
   * Whether the app runs inside the cluster, as a worker. The cluster then needs only outbound access to
   * AWS. The cell holds no credential for the cluster, so `kubeconfig` is ignored. Outside EKS, also give
   * `oidcProviderArn`.
   * @defaultValue `false`
   */
  readonly worker?: boolean;
  /**
   * How long the cluster waits before it takes a source's new version, such as `30m`. Up to `72h`.
   * @defaultValue none
   */
  readonly propagationDelay?: string;

  /**
   * Limits how many targets Outrigger may delete or empty in a period. Further deletions wait until a
   * person allows them.
   */
  readonly deletionCap?: {
    /**
     * The number of deletions: 0 to 1,000.
     * @defaultValue `20`
     */
    readonly count?: number;
    /**
     * The length of the period. Up to `72h`.
     * @defaultValue `1h`
     */
    readonly window?: string;
  };

  /**
   * Starts the names of the chart's objects. Two cells that serve one cluster need different names.
   * @defaultValue the name of the app's chart
   */
  readonly installationName?: string;
  /**
   * The namespace in which the chart is installed.
   * @defaultValue `outrigger-system`
   */
  readonly installationNamespace?: string;
}

/** Lets the functions into an EKS cluster. It needs no access policy, as the chart binds the user. */
export interface AccessEntry {
  /** The cluster's name in EKS. */
  readonly clusterName: string;
  /** The role that the functions assume to log in. */
  readonly principalArn: string;
  /** The type of the access entry. */
  readonly type: string;
  /** The Kubernetes user that the chart's roles are bound to. */
  readonly username: string;
}

/** Gives the watcher or the worker its role. */
export interface PodIdentityAssociation {
  /** The cluster's name in EKS. */
  readonly clusterName: string;
  /** The namespace of the ServiceAccount. */
  readonly namespace: string;
  /** The ServiceAccount of the watcher or the worker. */
  readonly serviceAccount: string;
  /** The role that the Pod gets. */
  readonly roleArn: string;
  /** Whether EKS leaves its own tags off the Pod's sessions. */
  readonly disableSessionTags: boolean;
}

export interface RegisteredCluster {
  /**
   * The cluster's reader role. A granted role must trust it, and so must a secret or KMS key in another
   * account.
   */
  readonly readerRoleArn: string;
  /** The values to install the chart with, as JSON. They are also an output of the cell's stack. */
  readonly chartValues: string;
  /**
   * The EKS access entry that the cluster needs, whoever makes it. A cluster with a `kubeconfig` or a
   * worker needs none.
   */
  readonly accessEntry?: AccessEntry;
  /**
   * The Pod Identity association that the cluster needs, whoever makes it. A cluster with
   * `oidcProviderArn` needs none.
   */
  readonly podIdentityAssociation?: PodIdentityAssociation;
}
