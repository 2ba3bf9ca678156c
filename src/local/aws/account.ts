/** moto's own default. */
export const account = '123456789012';
export const region = 'us-east-1';

export interface ClientOptions {
  endpoint: string;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string };
  defaultsMode: 'standard';
}

/** The keys are dummies. The key's id is the caller's name, so that calls can be told apart. */
export function clientOptions(endpoint: string, caller: string): ClientOptions {
  const credentials = { accessKeyId: caller, secretAccessKey: 'dummy' };
  // The mode is set because `auto`, from a user's own settings, would ask the metadata service.
  return { endpoint, region, credentials, defaultsMode: 'standard' };
}

export function awsEnvironment(endpoint: string, caller: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: region,
    AWS_DEFAULT_REGION: region,
    AWS_ACCESS_KEY_ID: caller,
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}
