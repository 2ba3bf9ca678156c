import type { Credentials, Token } from '../credentials.ts';
import { invalidBackend } from '../faults.ts';
import type { VaultAuth } from './schema.ts';

/** A login with the method at `auth/<mount>`. The `jwt` joins the other fields when it is made. */
export interface VaultLogin {
  mount: string;
  fields: Record<string, string>;
  jwt?: Token;
}

/** A backend's `auth`, with the credentials in place of the references to them. Empty where a proxy logs in. */
export interface Auth {
  token?: string;
  login?: VaultLogin;
}

export async function authOf(auth: VaultAuth | undefined, credentials: Credentials): Promise<Auth> {
  if (!auth) return {};
  const { tokenSecretRef, appRole, kubernetes } = auth;
  if (tokenSecretRef) return { token: await credentials.secret(tokenSecretRef) };
  if (appRole) {
    const { path: mount, roleId, roleRef, secretRef } = appRole;
    const id = roleId || (roleRef ? await credentials.secret(roleRef) : '');
    return {
      login: { mount, fields: { role_id: id, secret_id: await credentials.secret(secretRef) } },
    };
  }
  const { mountPath: mount = '', role = '', serviceAccountRef, secretRef } = kubernetes ?? {};
  if (serviceAccountRef) {
    const account = await credentials.serviceAccount(serviceAccountRef);
    return {
      login: { mount, fields: { role }, jwt: account.token(serviceAccountRef.audiences ?? []) },
    };
  }
  if (!secretRef) throw invalidBackend('The backend does not say how to log in to Vault.');
  return { login: { mount, fields: { role, jwt: await credentials.secret(secretRef) } } };
}
