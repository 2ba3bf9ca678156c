import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { AnyStack as Stack } from '../../local/groundwork.ts';

const shown = (path: string): string => relative(process.cwd(), path);

export function appHints({ workspace, app, clusters }: Stack): string {
  const { file, crds, access } = app.build;
  const examine = crds.map(({ metadata }) => `\n  kubectl get ${metadata.name}`);
  const sample = existsSync('sample.yaml') ? 'sample.yaml' : 'YOUR-OBJECT.yaml';
  return `
${file} runs in ${clusters.map(({ name }) => name).join(' and ')}, and watches ${access.clusterWide.kinds.map(({ kind }) => kind).join(', ')}.
In another terminal, try:

  . ${shown(workspace.envFile)}
  kubectl apply --filename ${sample}${examine.join('')}

Save a file of the app to reload it. Logs are in ${shown(workspace.logs)}. Ctrl-C ends everything.
`;
}

export function exampleHints({ workspace }: Stack): string {
  return String.raw`
The stack is up. In another terminal, try:

  . ${shown(workspace.envFile)}
  kubectl --context west get outrigger
  kubectl explain externalsecret.spec

  # Rotate the secret, then look at it.
  aws secretsmanager put-secret-value --secret-id shared/db --secret-string '{"password": "mine"}'
  kubectl --context west get secret db -o jsonpath='{.data.password}' | base64 -d
  outrigger trace shared/db

  # The same in the stand-ins for Google and Azure, for the Secrets google-db and azure-db.
  curl -s "$GCP_SECRETS_URL/v1/projects/shop/secrets/db-password:addVersion" \
    -H "Authorization: Bearer $GCP_SECRETS_TOKEN" -H 'Content-Type: application/json' -d '{"payload": {"data": "bWluZQ=="}}'
  curl -s -X PUT "$AZURE_VAULT_URL/secrets/db-password?api-version=7.4" \
    -H "Authorization: Bearer $AZURE_VAULT_TOKEN" -H 'Content-Type: application/json' -d '{"value": "mine"}'

  # Delete the Secret, and see it come back.
  kubectl delete secret db && kubectl events --for externalsecret/db

Logs are in ${shown(workspace.logs)}. Ctrl-C ends everything.`;
}
