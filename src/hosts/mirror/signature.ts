import { createHmac } from 'node:crypto';

/** Whoever may only write ConfigMaps must not be able to give a host grants, or things to delete. */
export const signatureOf = (content: object, digestKey: string): string =>
  createHmac('sha256', digestKey)
    .update(`mirror ${JSON.stringify(content)}`)
    .digest('base64url');
