// Generated from the API server: see docs/reference/kinds.md. Do not edit.
import { existingKind } from '../kind.ts';
import type { ObjectMeta } from '../objects.ts';
import type { LabelSelector } from './meta.ts';

export interface HorizontalPodAutoscaler {
  apiVersion: 'autoscaling/v2';
  kind: 'HorizontalPodAutoscaler';
  metadata: ObjectMeta;
  spec?: HorizontalPodAutoscalerSpec;
  status?: HorizontalPodAutoscalerStatus;
}
export const HorizontalPodAutoscaler = /* @__PURE__ */ existingKind<HorizontalPodAutoscaler>({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
});
export type HorizontalPodAutoscalerSpec = {
  behavior?: HorizontalPodAutoscalerBehavior;
  maxReplicas: number;
  metrics?: MetricSpec[];
  minReplicas?: number;
  scaleTargetRef: CrossVersionObjectReference;
};
export type HorizontalPodAutoscalerStatus = {
  conditions?: HorizontalPodAutoscalerCondition[];
  currentMetrics?: MetricStatus[] | null;
  currentReplicas?: number;
  desiredReplicas: number;
  lastScaleTime?: string;
  observedGeneration?: number;
};
export type HorizontalPodAutoscalerBehavior = {
  scaleDown?: HPAScalingRules;
  scaleUp?: HPAScalingRules;
};
export type MetricSpec = {
  containerResource?: ContainerResourceMetricSource;
  external?: ExternalMetricSource;
  object?: ObjectMetricSource;
  pods?: PodsMetricSource;
  resource?: ResourceMetricSource;
  type: string;
};
export type CrossVersionObjectReference = { apiVersion?: string; kind: string; name: string };
export type HorizontalPodAutoscalerCondition = {
  lastTransitionTime?: string;
  message?: string;
  reason?: string;
  status: string;
  type: string;
};
export type MetricStatus = {
  containerResource?: ContainerResourceMetricStatus;
  external?: ExternalMetricStatus;
  object?: ObjectMetricStatus;
  pods?: PodsMetricStatus;
  resource?: ResourceMetricStatus;
  type: string;
};
export type HPAScalingRules = {
  policies?: HPAScalingPolicy[];
  selectPolicy?: string;
  stabilizationWindowSeconds?: number;
  tolerance?: string | number;
};
export type ContainerResourceMetricSource = {
  container: string;
  name: string;
  target: MetricTarget;
};
export type ExternalMetricSource = { metric: MetricIdentifier; target: MetricTarget };
export type ObjectMetricSource = {
  describedObject: CrossVersionObjectReference;
  metric: MetricIdentifier;
  target: MetricTarget;
};
export type PodsMetricSource = { metric: MetricIdentifier; target: MetricTarget };
export type ResourceMetricSource = { name: string; target: MetricTarget };
export type ContainerResourceMetricStatus = {
  container: string;
  current: MetricValueStatus;
  name: string;
};
export type ExternalMetricStatus = { current: MetricValueStatus; metric: MetricIdentifier };
export type ObjectMetricStatus = {
  current: MetricValueStatus;
  describedObject: CrossVersionObjectReference;
  metric: MetricIdentifier;
};
export type PodsMetricStatus = { current: MetricValueStatus; metric: MetricIdentifier };
export type ResourceMetricStatus = { current: MetricValueStatus; name: string };
export type HPAScalingPolicy = { periodSeconds: number; type: string; value: number };
export type MetricTarget = {
  averageUtilization?: number;
  averageValue?: string | number;
  type: string;
  value?: string | number;
};
export type MetricIdentifier = { name: string; selector?: LabelSelector };
export type MetricValueStatus = {
  averageUtilization?: number;
  averageValue?: string | number;
  value?: string | number;
};
