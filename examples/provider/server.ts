// The store that http-store.ts reads: GET, PUT and DELETE of /values/KEY, with the token `example`.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

export async function serve(port: number): Promise<Server> {
  const values = new Map<string, { bytes: Buffer; version: number }>();
  // It starts from the time, so that no version comes twice, even after a restart.
  let version = Date.now();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method, url = '', headers } = request;
    if (headers.authorization !== 'Bearer example') return response.writeHead(401).end();
    if (url === '/health') return response.writeHead(204).end();
    if (method === 'PUT') values.set(url, { bytes: await buffer(request), version: ++version });
    if (method === 'DELETE') values.delete(url);
    const value = values.get(url);
    response.writeHead(value ? 200 : 404, { 'x-version': value?.version ?? version });
    return response.end(method === 'GET' ? value?.bytes : undefined);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}

if (import.meta.main) {
  await serve(8321);
  console.log('The store is at http://127.0.0.1:8321');
}
