import { ownModule } from '../../tools/build/paths.ts';
import { answers } from '../polling.ts';
import { type ProgramOptions, launchProgram } from '../program.ts';
import { freePort } from '../ports.ts';
import { localUrl, loopback, type Site } from '../site.ts';
import { finishAll } from '../../shared/util/waiting.ts';

export type StandIn = 'moto' | 'fauxqs' | 'dynalite';

export type Ports = Partial<Record<StandIn, number>> & { moto: number };

/**
 * They keep their state in memory, so the front is what plays an outage. Those for SQS and DynamoDB
 * start only if it is given where they are installed.
 */
export async function startStandIns(site: Site, installedIn: string | undefined): Promise<Ports> {
  const ports = { moto: await freePort(), fauxqs: await freePort(), dynalite: await freePort() };
  const launch = (
    name: StandIn,
    health: string,
    how: Omit<ProgramOptions, 'name' | 'isReady'>,
  ): Promise<void> =>
    launchProgram(site, { ...how, name, isReady: () => answers(localUrl(ports[name]) + health) });
  const served = (service: string, port: number): Pick<ProgramOptions, 'command' | 'args'> => ({
    command: process.execPath,
    args: [ownModule('src/local/aws/serve.ts'), service, loopback, String(port), installedIn ?? ''],
  });
  await finishAll([
    launch('moto', '/moto-api/data.json', {
      command: 'python',
      args: ['-m', 'moto.server', '--host', loopback, '--port', String(ports.moto)],
      env: { AWS_EC2_METADATA_DISABLED: 'true' },
    }),
    ...(installedIn === undefined
      ? []
      : [
          launch('fauxqs', '/health', served('sqs', ports.fauxqs)),
          launch('dynalite', '/', served('dynamodb', ports.dynalite)),
        ]),
  ]);
  return installedIn === undefined ? { moto: ports.moto } : ports;
}
