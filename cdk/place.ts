import { Aws, NestedStack, Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { UserError } from '../src/tools/build/errors.ts';

/** An account and region that holds a part of a cell: the cell's own, or a spoke's. */
export class Place {
  readonly scope: Construct;
  readonly account: string;
  readonly region: string;
  readonly #stacks = new Map<string, NestedStack>();

  constructor(scope: Construct) {
    this.scope = scope;
    ({ account: this.account, region: this.region } = Stack.of(scope));
  }

  get isKnown(): boolean {
    return !Token.isUnresolved(this.account) && !Token.isUnresolved(this.region);
  }

  isAt({ account, region }: Place): boolean {
    return account === this.account && region === this.region;
  }

  /** False too if only a deployment can tell. */
  isElsewhere(region: string): boolean {
    return (
      region !== this.region && ![region, this.region].some((each) => Token.isUnresolved(each))
    );
  }

  /** What would otherwise fail during a deployment, or silently after it. The message has the fix. */
  mistake(message: string): UserError {
    return new UserError(`${this.scope.node.path}: ${message}`);
  }

  arn(service: string, resource: string): string {
    return `arn:${Aws.PARTITION}:${service}:${this.region}:${this.account}:${resource}`;
  }

  roleArn(name: string): string {
    return roleArn(this.account, name);
  }

  /** A stack has room for 500 resources, which 40 clusters would fill. */
  stackOf(cluster: string): NestedStack {
    const stack = this.#stacks.get(cluster) ?? new NestedStack(this.scope, `Cluster-${cluster}`);
    this.#stacks.set(cluster, stack);
    return stack;
  }
}

export function roleArn(account: string, name: string): string {
  return `arn:${Aws.PARTITION}:iam::${account}:role/${name}`;
}
