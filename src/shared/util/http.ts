import http from 'node:http';
import https from 'node:https';
import type { Duplex, Readable } from 'node:stream';
import { codedError, errorName } from './errors.ts';

/** Lambda gives a process 1,024 descriptors, and Node limits idle sockets only for each host. */
const mostIdleSockets = 256;

/** Of every agent. The one that has been idle for longest is first. */
const idle = new Set<Duplex>();

function forget(this: Duplex): void {
  idle.delete(this);
}

function sharingIdleLimit<A extends http.Agent>(agent: A): A {
  // Node keeps the socket only if this returns true, though its type says that it returns nothing.
  const keep: (socket: Duplex) => unknown = agent.keepSocketAlive.bind(agent);
  const reuse = agent.reuseSocket.bind(agent);
  agent.keepSocketAlive = (socket) => {
    idle.add(socket.once('close', forget));
    for (const oldest of idle) {
      if (idle.size <= mostIdleSockets) break;
      idle.delete(oldest.destroy());
    }
    return keep(socket);
  };
  agent.reuseSocket = (socket, request) => {
    idle.delete(socket.off('close', forget));
    reuse(socket, request);
  };
  return agent;
}

/** Keep-alive agents. One keeps apart the connections that differ in their host or certificates. */
export const httpAgent = sharingIdleLimit(new http.Agent({ keepAlive: true }));
export const httpsAgent = sharingIdleLimit(new https.Agent({ keepAlive: true }));

/** Which of these it is depends on whether a read or a write finds it out. */
const closedByPeer = ['ECONNRESET', 'EPIPE', 'ECONNABORTED'];

/** Makes one request over a keep-alive agent, and follows no redirect. `timeout` limits silence. */
export function send(
  url: URL,
  options: https.RequestOptions & { onConnect?: () => void },
  body?: string,
): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    let answered = false;
    const { signal, ...rest } = options;
    const call = (url.protocol === 'http:' ? http : https).request(url, rest, (response) => {
      answered = true;
      resolve(response);
    });
    if (signal) endWith(signal, call);
    call.on('timeout', () => call.destroy(codedError('ETIMEDOUT', 'The server is silent')));
    if (url.protocol === 'https:' && options.timeout) limitHandshake(call, options.timeout);
    const { onConnect } = options;
    if (onConnect) call.once('socket', (socket) => socket.once('connect', onConnect));
    call.on('error', (error) => {
      // Connections die unnoticed while a function is frozen. Each try uses one of them up.
      const stale = !answered && call.reusedSocket && closedByPeer.includes(errorName(error));
      if (stale) resolve(send(url, options, body));
      else reject(error);
    });
    // Without a length, an API server ignores the body of a DELETE, and so its preconditions.
    if (body !== undefined) call.setHeader('content-length', Buffer.byteLength(body));
    call.end(body);
  });
}

/** The option `signal` does the same, with a dozen listeners for each request. */
function endWith(signal: AbortSignal, call: http.ClientRequest): void {
  const abort = (): void => void call.destroy(codedError('ABORT_ERR', 'The call was aborted'));
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  call.once('close', () => signal.removeEventListener('abort', abort));
}

/** The stream consumer `text` does the same, but takes far longer over a short answer. */
export function textOf(body: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = '';
    body.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
    body.on('end', () => resolve(text)).on('error', reject);
    body.on('close', () => body.readableEnded || reject(codedError('ECONNRESET', 'Cut short')));
  });
}

/** Node takes a request that waits for the handshake for a write in progress, and waits twice as long. */
function limitHandshake(call: http.ClientRequest, ms: number): void {
  call.once('socket', (socket) => {
    if (call.reusedSocket) return;
    const timer = setTimeout(() => call.emit('timeout'), ms);
    const disarm = (): void => clearTimeout(timer);
    socket.once('secureConnect', disarm);
    // A proxy's agent may hand over a socket that is past its handshake.
    call.once('response', disarm).once('close', disarm);
  });
}
