// Stand-ins for STS and the four stores. They refuse nobody, so only Outrigger keeps tenants apart,
// and each value tells which key it is and who asked for it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const accounts = ['111111111111', '222222222222'];
export const regions = ['us-east-1', 'eu-west-1'];
export const arnSuffix = '-XyZ789';
/** In every account and region. A parameter has a slash before its name. */
export const names = `top top-AbC123 topmost shared/db shared/deep/db sharedx/db east/db west/db
  teams/a/db teams/a-b/db teams/b/db private/db outrigger_clusters/east`.split(/\s+/);
export const tierOf = (name) => (name.endsWith('/db') ? 'gold' : 'iron');

const isStored = (name) => names.includes(name) || name.startsWith('own/');
const encoded = (caller) => Buffer.from(JSON.stringify(caller)).toString('hex');
const decoded = (key) => JSON.parse(Buffer.from(key, 'hex').toString());

/** The id of an access key that the stand-ins take for this caller. */
export const accessKeyOf = (who) => encoded({ who, account: accounts[0] });

function sts(form, caller) {
  const { Action, RoleArn = '', ExternalId, WebIdentityToken } = Object.fromEntries(form);
  const wrapped = (xml) =>
    `<${Action}Response><${Action}Result>${xml}</${Action}Result></${Action}Response>`;
  if (Action === 'GetCallerIdentity') return wrapped(`<Account>${caller.account}</Account>`);
  const tag = (name) => {
    const [field] = [...form].find(([key, value]) => key.endsWith('.Key') && value === name) ?? [];
    return field && form.get(field.replace(/Key$/, 'Value'));
  };
  const steps = [WebIdentityToken ?? caller.who, RoleArn.split('/').at(-1), ExternalId];
  const key = encoded({
    who: [...steps, tag('outrigger-cluster')].filter(Boolean).join(' > '),
    namespace: tag('outrigger-namespace') ?? caller?.namespace,
    account: RoleArn.split(':')[4],
  });
  return wrapped(
    `<Credentials><AccessKeyId>${key}</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey></Credentials>`,
  );
}

/** As loosely as any store might: by ARN, whole or partial, and with `..` and `//` followed. */
function resolved(id, home, isSecret) {
  const [, region = home.region, account = home.account, rest = id] =
    /^arn:[^:]*:[^:]*:([^:]*):(\d*):(?:secret:|parameter)(.*)/.exec(id) ?? [];
  const name = isSecret
    ? rest.replace(new RegExp(`${arnSuffix}$`), id === rest ? '$&' : '')
    : URL.parse(rest.split(':')[0].replace(/\/+/g, '/'), 'file:///')?.pathname.slice(1);
  return isStored(name ?? '') ? { account, region, name } : undefined;
}

function aws(action, input, { region, ...caller }, served) {
  const open = (id, isSecret) => {
    const key = resolved(id, { region, account: caller.account }, isSecret);
    if (key) served.push({ ...key, id });
    return key && { name: key.name, value: JSON.stringify({ key, caller }) };
  };
  const parameter = (id) => {
    const found = open(id, false);
    return found && { Name: `/${found.name}`, Value: found.value, Version: 1 };
  };
  const tags = (name) => [{ Key: 'tier', Value: tierOf(name) }];
  const filter = (key) => input.ParameterFilters.find(({ Key }) => Key === key)?.Values[0];

  if (action === 'ListSecrets')
    return { SecretList: names.map((Name) => ({ Name, Tags: tags(Name) })) };
  if (action === 'DescribeParameters') {
    const found = names
      .filter((name) => `/${name}`.startsWith(filter('Path').replace(/\/?$/, '/')))
      .filter((name) => (filter('tag:tier') ?? tierOf(name)) === tierOf(name));
    return { Parameters: found.map((name) => ({ Name: `/${name}` })) };
  }
  if (action === 'GetParametersByPath') {
    const found = names.filter((name) => `/${name}`.startsWith(input.Path));
    served.push(
      ...found.map((name) => ({ account: caller.account, region, name, inFolder: true })),
    );
    return { Parameters: found.map((name) => ({ Name: `/${name}`, Value: 'v' })) };
  }
  if (action === 'GetParameters') {
    const Parameters = input.Names.flatMap((id) => parameter(id) ?? []);
    return { Parameters, InvalidParameters: input.Names };
  }
  if (action === 'GetParameter') {
    const Parameter = parameter(input.Name);
    return Parameter ? { Parameter } : { __type: 'ParameterNotFound' };
  }
  const found = open(input.SecretId ?? input.ResourceId, 'SecretId' in input);
  if (!found) return { __type: input.SecretId ? 'ResourceNotFoundException' : 'InvalidResourceId' };
  const Tags = [...tags(found.name), { Key: 'value', Value: found.value }];
  return { Name: found.name, SecretString: found.value, VersionId: '1', Tags, TagList: Tags };
}

function vaultOrConsul({ url, headers }, body) {
  const space = headers['x-vault-namespace'];
  const login = /^\/v1\/auth\/(.*)\/login$/.exec(url);
  if (login) {
    const { role, jwt, role_id, secret_id } = JSON.parse(body);
    const token = [jwt ?? secret_id, login[1], role ?? role_id, space].filter(Boolean).join(' > ');
    return { auth: { client_token: token, lease_duration: 3600 } };
  }
  const who = headers['x-vault-token'] ?? headers['x-consul-token'];
  const value = { caller: { who: [who, space].filter(Boolean).join(' in ') } };
  if (!url.startsWith('/v1/kv/')) return { data: value };
  return [{ Value: Buffer.from(JSON.stringify(value)).toString('base64'), ModifyIndex: 1 }];
}

export async function startStores() {
  /** The AWS keys whose value or tags were given out, and the path of each call. */
  const log = { served: [], calls: [] };
  const answerTo = (request, body) => {
    log.calls.push(request.url);
    if (request.url !== '/') return vaultOrConsul(request, body);
    const [, key, region] =
      /Credential=(\w+)\/\d+\/([^/]+)/.exec(request.headers.authorization) ?? [];
    const caller = key && decoded(key);
    const action = request.headers['x-amz-target']?.split('.')[1];
    return action
      ? aws(action, JSON.parse(body), { ...caller, region }, log.served)
      : sts(new URLSearchParams(body), caller);
  };
  const server = createServer(async (request, response) => {
    const answer = answerTo(request, await text(request));
    response.statusCode = answer.__type ? 400 : 200;
    response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  Object.assign(process.env, {
    AWS_ENDPOINT_URL: url,
    AWS_REGION: regions[0],
    AWS_ACCESS_KEY_ID: accessKeyOf('function'),
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
  });
  return { url, log, stop: () => server.close().closeAllConnections() };
}
