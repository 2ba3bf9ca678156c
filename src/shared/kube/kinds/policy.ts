// Generated from the API server: see docs/reference/kinds.md. Do not edit.
import { existingKind } from '../kind.ts';
import type { ObjectMeta } from '../objects.ts';
import type { Condition, LabelSelector } from './meta.ts';

export interface PodDisruptionBudget {
  apiVersion: 'policy/v1';
  kind: 'PodDisruptionBudget';
  metadata: ObjectMeta;
  spec?: PodDisruptionBudgetSpec;
  status?: PodDisruptionBudgetStatus;
}
export const PodDisruptionBudget = /* @__PURE__ */ existingKind<PodDisruptionBudget>({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
  namespaced: true,
});
export type PodDisruptionBudgetSpec = {
  maxUnavailable?: number | string;
  minAvailable?: number | string;
  selector?: LabelSelector;
  unhealthyPodEvictionPolicy?: 'AlwaysAllow' | 'IfHealthyBudget';
};
export type PodDisruptionBudgetStatus = {
  conditions?: Condition[];
  currentHealthy: number;
  desiredHealthy: number;
  disruptedPods?: { [key: string]: string };
  disruptionsAllowed: number;
  expectedPods: number;
  observedGeneration?: number;
};
