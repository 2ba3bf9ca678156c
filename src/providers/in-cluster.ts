/** A Service's name, with or without its namespace and the cluster's domain. No DNS outside a cluster has these. */
const serviceName = /^[a-z0-9-]+$|\.svc(\.cluster\.local)?$|\.svc\.[a-z0-9.-]*local$/;

/** What to say of a server that Lambda cannot reach. Nothing for any other. */
export function inClusterNote(server: string): string | undefined {
  const host = URL.parse(server)?.hostname.replace(/\.$/, '') ?? '';
  // `vault.vault` is a Service and its namespace, though in form it is any domain.
  const isService =
    host !== 'localhost' && (serviceName.test(host) || /^[\w-]+\.(vault|consul)$/.test(host));
  return isService
    ? `${host} is a Service in the cluster, which Lambda cannot reach. The cluster needs a worker: set \`worker: true\` on its entry`
    : undefined;
}
