import { unavailable } from '../../providers/faults.ts';
import { fieldsIn, valueAt } from '../../providers/webhook/json-path.ts';
import { partsOf, type WebhookSpec } from '../../providers/webhook/schema.ts';
import { openWebhook } from '../../providers/webhook/webhook.ts';
import type { Issued, IssuerContext } from '../define-issuer.ts';
import { expiryIn } from './expiry.ts';

export async function issueByWebhook(spec: WebhookSpec, ctx: IssuerContext): Promise<Issued> {
  const key = ctx.object.name;
  const action = `read ${key} from the webhook at ${partsOf(spec).origin}`;
  // The whole answer, as the expiry may stand outside the part that is wanted.
  const store = await openWebhook({ ...spec, result: undefined }, ctx);
  const askedAt = ctx.clock.now();
  const answer = await store.read({ key }, ctx.signal);
  if (!answer) throw unavailable(action, 'HTTP 404', 'Check the url.');
  const body = Buffer.from(answer.bytes);
  const path = spec.result?.jsonPath;
  const fields = fieldsIn(path ? valueAt(action, body, path) : body);
  if (fields.length === 0)
    throw unavailable(
      action,
      'the result is not a JSON object with fields',
      'Check the url and result.jsonPath.',
    );
  const expiresAt = expiryIn(fields, askedAt) ?? expiryIn(fieldsIn(body), askedAt);
  if (expiresAt !== undefined && expiresAt <= ctx.clock.now())
    throw unavailable(action, 'the values have already expired');
  return { data: Object.fromEntries(fields), expiresAt };
}
