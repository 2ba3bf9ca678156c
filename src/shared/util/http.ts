import http from 'node:http';
import https from 'node:https';
import { codedError, errorName } from './errors.ts';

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
    const call = (url.protocol === 'http:' ? http : https).request(url, options, (response) => {
      answered = true;
      resolve(response);
    });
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
