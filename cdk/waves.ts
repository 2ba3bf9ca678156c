import { Stack } from 'aws-cdk-lib';
import * as z from 'zod';
import {
  mostPlanBytes,
  notAnArn,
  wavePlanOf,
  wavesIn,
  WavesInput,
  type WavePlan,
} from '../src/tools/build/waves.ts';
import type { BuiltApp } from './built-app.ts';
import type { Place } from './place.ts';
import type { WavesProps } from './props.ts';

/** All but the clusters' names, as the clusters are added later. */
export function checkedWaves(home: Place, props: WavesProps): WavePlan {
  const refuse = (why: string): Error => home.mistake(`Cannot use these waves.\n${why}`);
  const { data, error } = WavesInput.safeParse(props);
  if (error) throw refuse(z.prettifyError(error));
  const plan = wavePlanOf(data);
  const waves = wavesIn(plan);
  if (waves.length === 0)
    throw refuse('Neither `order` nor an exception has a wave. Add a wave, or leave `waves` out.');
  const resolved: unknown = Stack.of(home.scope).resolve(waves.flatMap(({ alarms }) => alarms));
  if (JSON.stringify(resolved).includes(',"Arn"]}')) throw refuse(`${notAnArn}: use alarmName.`);
  const bytes = Buffer.byteLength(JSON.stringify(plan));
  if (bytes > mostPlanBytes) {
    throw refuse(
      `They take ${bytes} bytes of each cluster's registry entry, which has room for ${mostPlanBytes}. Use fewer exceptions, wider patterns, or composite alarms.`,
    );
  }
  return plan;
}

/** It may patch every workload of every cluster, so nothing but a person turns it on. */
export function checkSeesWorkloads(home: Place, { controllers }: BuiltApp): void {
  if (controllers.includes('rollout-deployment')) return;
  throw home.mistake(
    'Waves need the optional controller `rollout`, to see whether a version has harmed a workload. It may patch workloads in each cluster, so it runs only if asked for: add it to `optionalControllers`, and upgrade the charts.',
  );
}

/** A message for each cluster that a wave names, and the cell lacks. */
export function unknownClusters(plan: WavePlan | undefined, known: readonly string[]): string[] {
  const named = new Set(wavesIn(plan).flatMap(({ clusters }) => clusters));
  return [...named.difference(new Set(known))].map(
    (name) =>
      `A wave names the cluster ${JSON.stringify(name)}, which the cell does not have. It has: ${known.join(', ') || 'none'}.`,
  );
}
