import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';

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
