// What the functions and the reader role's policies must agree on.

export const clusterTag = 'outrigger-cluster';
export const namespaceTag = 'outrigger-namespace';

/** No namespace can be named so, so no grant on `${namespace}` opens to it. */
export const noNamespace = '-';

/** What a backend asks about, to learn whether its store answers. */
export const probeName = 'outrigger/probe';
