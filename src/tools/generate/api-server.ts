import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { KubeConfig } from './kubeconfig-library.ts';
import { errorName } from '../../shared/util/errors.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { InputError, messageOf } from './errors.ts';

/** Reads a JSON document from an API server. */
export type Get = (path: string, accept?: string) => Promise<unknown>;

const limitSeconds = 30;

export interface Login {
  /** The context's. */
  name: string;
  namespace: string | undefined;
  /** Without a closing slash. */
  server: string;
  options: https.RequestOptions;
}

/** Reaches a cluster as kubectl would: by `KUBECONFIG`, and its current context unless one is given. */
export async function logIn(context?: string): Promise<Login> {
  const config = await kubeconfig();
  const { name, server } = useContext(config, context);
  const options: https.RequestOptions = {};
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    throw new InputError(`Cannot log in with the context ${name}: ${messageOf(error)}`);
  });
  const { namespace } = config.getContextObject(name) ?? {};
  return { name, namespace, server: server.replace(/\/$/, ''), options };
}

export interface KubeContext {
  name: string;
  /** What the kubeconfig calls its cluster. */
  cluster: string;
  namespace?: string;
  isCurrent: boolean;
}

export async function kubeContexts(): Promise<KubeContext[]> {
  return contextsIn(await kubeconfig());
}

/** With no kubeconfig, the library makes up a context, for port 8080 of this machine. */
function contextsIn({ contexts, currentContext }: KubeConfig): KubeContext[] {
  return contexts
    .filter(({ name }) => name !== 'loaded-context')
    .map(({ name, cluster, namespace }) => ({
      name,
      cluster,
      namespace,
      isCurrent: name === currentContext,
    }));
}

export async function connect(context?: string): Promise<Get> {
  const { name, server, options } = await logIn(context);
  return async (path, accept = 'application/json') => {
    const signal = AbortSignal.timeout(limitSeconds * 1000);
    const failure = (cause: string): InputError =>
      new InputError(`Cannot read ${path} from ${server} (context ${name}): ${cause}`);
    const { status, body } = await send(server + path, accept, {
      ...options,
      signal,
    }).catch((error: unknown) => {
      throw failure(signal.aborted ? `no answer in ${limitSeconds} s` : errorName(error));
    });
    if (status === 200 && body !== undefined) return body;
    const message = fieldOf(body, 'message');
    throw failure(`${status} ${typeof message === 'string' ? message : 'with no JSON answer'}`);
  };
}

async function kubeconfig(): Promise<KubeConfig> {
  // It takes a second to load, and files do not need it.
  const { KubeConfig } = await import('./kubeconfig-library.ts');
  const config = new KubeConfig();
  try {
    config.loadFromDefault();
  } catch (error) {
    throw new InputError(`Cannot read the kubeconfig: ${messageOf(error)}`);
  }
  return config;
}

function useContext(config: KubeConfig, wanted?: string): { name: string; server: string } {
  const names = contextsIn(config).map(({ name }) => name);
  if (names.length === 0) throw new InputError('No cluster to read: set KUBECONFIG.');
  const name = wanted ?? config.currentContext;
  if (!names.includes(name)) {
    const fault = name ? `no context ${name}` : 'no current context';
    throw new InputError(
      `The kubeconfig has ${fault}. Give --context one of: ${names.join(', ')}.`,
    );
  }
  config.setCurrentContext(name);
  const server = config.getCurrentCluster()?.server;
  if (!server?.startsWith('https://')) {
    throw new InputError(`The context ${name} has no cluster with an https:// server.`);
  }
  return { name, server };
}

async function send(
  url: string,
  accept: string,
  options: https.RequestOptions,
): Promise<{ status: number; body: unknown }> {
  const request = https.request(url, options).setHeader('accept', accept).end();
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const body = await json(response).catch((error: unknown) => {
    // A proxy's error page is not JSON, and its status still tells the cause.
    if (errorName(error) !== 'SyntaxError') throw error;
  });
  return { status: response.statusCode ?? 0, body };
}
