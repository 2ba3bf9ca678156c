// What aws-iam-authenticator asks of a token, and then STS of its signature. It shares no code with the signer.
import { createHmac, hash } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import { expect } from '@jest/globals';

const allowedKeys = [
  ...['Action', 'Version', 'X-Amz-Algorithm', 'X-Amz-Credential', 'X-Amz-Date', 'X-Amz-Expires'],
  ...['X-Amz-Security-Token', 'X-Amz-Signature', 'X-Amz-SignedHeaders'],
];

/** Returns who signed the token, or throws. */
export function authenticate(token, { clusterName, now, secretOf }) {
  expect(token.length).toBeLessThanOrEqual(4096);
  expect(token).toMatch(/^k8s-aws-v1\.[\w-]+$/);
  const url = new URL(Buffer.from(token.slice('k8s-aws-v1.'.length), 'base64url').toString());
  const query = Object.fromEntries(url.searchParams);
  const [key, ...scope] = query['X-Amz-Credential'].split('/');
  const [, region] = scope;
  const domain = region.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com';
  expect(url.origin + url.pathname).toBe(`https://sts.${region}.${domain}/`);
  expect([...url.searchParams.keys()].sort()).toEqual(allowedKeys.toSorted());
  expect(query).toMatchObject({
    Action: 'GetCallerIdentity',
    'X-Amz-SignedHeaders': 'host;x-k8s-aws-id',
  });
  expect(Number(query['X-Amz-Expires'])).toBeLessThanOrEqual(900);
  const signedAt = Date.parse(query['X-Amz-Date'].replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  expect(now - signedAt).toBeLessThan(15 * 60_000);

  const { 'X-Amz-Signature': signature, ...signed } = query;
  const pairs = Object.keys(signed)
    .sort()
    .map((name) => `${name}=${encodeURIComponent(signed[name])}`);
  const headers = `host:${url.host}\nx-k8s-aws-id:${clusterName}\n`;
  const request = ['GET', '/', pairs.join('&'), headers, 'host;x-k8s-aws-id', hash('sha256', '')];
  const text = [
    ...['AWS4-HMAC-SHA256', query['X-Amz-Date'], scope.join('/')],
    hash('sha256', request.join('\n')),
  ];
  const expected = [...scope, text.join('\n')].reduce(
    (secret, part) => createHmac('sha256', secret).update(part).digest(),
    `AWS4${secretOf(key)}`,
  );
  expect(signature).toBe(expected.toString('hex'));
  return { key, region, sessionToken: query['X-Amz-Security-Token'] };
}

/** An API server's door. `serve` gets each request whose token `check` does not throw for. */
export async function eksEndpoint(tls, check, serve) {
  const server = https.createServer(tls, (request, response) => {
    try {
      check(request.headers.authorization.replace('Bearer ', ''));
    } catch {
      response.writeHead(401).end('{}');
      return;
    }
    serve(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `https://127.0.0.1:${server.address().port}` };
}
