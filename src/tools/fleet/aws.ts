import { InputError, messageOf } from '../generate/errors.ts';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { errorName } from '../../shared/util/errors.ts';

export interface AwsOptions {
  profile?: string;
  region?: string;
}

export type ClientOptions = AwsOptions & typeof awsClientOptions & { useQueueUrlAsEndpoint: false };

export const clientOptions = ({ profile, region }: AwsOptions): ClientOptions => ({
  ...awsClientOptions,
  ...{ profile, region, useQueueUrlAsEndpoint: false },
});

export class AwsError extends InputError {
  readonly isDenied: boolean;

  constructor(action: string, cause: unknown) {
    const [name, message] = [errorName(cause), messageOf(cause)];
    super(
      `Cannot ${action}: ${name === 'Error' || message.includes(name) ? '' : `${name}: `}${message}`,
    );
    this.isDenied = name.startsWith('AccessDenied');
  }
}

/** No call of the command line's carries a value, so AWS's own words can be shown. */
export function attempt<T>(action: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw new AwsError(action, error);
  });
}
