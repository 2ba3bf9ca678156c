export const defaultName = 'outrigger';
export const defaultNamespace = 'outrigger-system';

/** The names that the chart gives, for whoever has to know them beforehand. */
export interface Installation {
  /** Names the Lease, and starts the name of every role. */
  name: string;
  namespace: string;
  /** Whom the API server takes each part for. */
  subjects: Record<'watcher' | 'functions', { kind: string; name: string; namespace?: string }>;
}

/** The watcher is a pod. The functions come from outside, so the cluster knows them as a user. */
export function installationOf(name = defaultName, namespace = defaultNamespace): Installation {
  return {
    name,
    namespace,
    subjects: {
      watcher: { kind: 'ServiceAccount', name: `${name}-watcher`, namespace },
      functions: { kind: 'User', name: `${name}-functions` },
    },
  };
}
