import {
  changeHandler,
  resolveReference,
  TerminalError,
  type AnyController,
  type Context,
  type Kind,
  type KubeObject,
} from '../../shared/index.ts';
import {
  MutatingWebhookConfiguration,
  Secret,
  ValidatingWebhookConfiguration,
} from '../../shared/kinds.ts';
import { certificatesIn } from './bundle.ts';

const optIn = 'outrigger.dev/inject-ca';
const sourceAnnotation = 'outrigger.dev/ca-from';
const consentAnnotation = 'outrigger.dev/allow-ca-injection';

interface Configuration extends KubeObject {
  webhooks?: { clientConfig: { caBundle?: string } }[];
}

/** The controllers that keep the `caBundle` of webhooks in step with a Secret. */
export function caInjectionControllers(): AnyController[] {
  return [
    controllerOf('ca-injection-mutating', MutatingWebhookConfiguration),
    controllerOf('ca-injection-validating', ValidatingWebhookConfiguration),
  ];
}

function controllerOf(name: string, all: Kind<Configuration, Configuration>): AnyController {
  const kind = { ...all, watchLabelSelector: `${optIn}=true` };
  return changeHandler({
    name,
    kind,
    reads: [Secret],
    writes: [{ kind, verbs: ['patch'] }],
    async handle(configuration, ctx) {
      const { metadata, webhooks = [] } = configuration;
      if (metadata.labels?.[optIn] !== 'true') return;
      const caBundle = await bundleFor(configuration, ctx);
      if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) return;
      // An apply would own each webhook too, and its author's next apply could then not remove it.
      await ctx.client(kind).patch(metadata, {
        webhooks: webhooks.map((each) => ({
          ...each,
          clientConfig: { ...each.clientConfig, caBundle },
        })),
      });
      ctx.log.info('Injected a CA bundle');
    },
  });
}

async function bundleFor(from: Configuration, ctx: Context<typeof Secret>): Promise<string> {
  const source = from.metadata.annotations?.[sourceAnnotation]?.trim() ?? '';
  const [, namespace, name] =
    /^([a-z0-9][a-z0-9-]{0,62})\/([a-z0-9][a-z0-9.-]{0,252})$/.exec(source) ?? [];
  if (!name) {
    const message = `Set the annotation ${sourceAnnotation} to NAMESPACE/SECRET.`;
    throw new TerminalError('InvalidSource', message);
  }
  const request = { to: Secret, reference: { namespace, name }, extract: bundleIn };
  return (await resolveReference(ctx, from, request)).value;
}

function bundleIn({ metadata: { namespace = '', name, annotations }, data }: Secret): string {
  const title = `Secret ${namespace}/${name}`;
  if (annotations?.[consentAnnotation] !== 'true') {
    const message = `${title} does not allow it. Annotate it with ${consentAnnotation}: "true".`;
    throw new TerminalError('Forbidden', message);
  }
  const bundle = certificatesIn(Buffer.from(data?.['ca.crt'] ?? '', 'base64').toString());
  if (bundle) return Buffer.from(bundle).toString('base64');
  const message = `The key ca.crt of ${title} must hold certificates in PEM, and no other block.`;
  throw new TerminalError('InvalidCertificate', message);
}
