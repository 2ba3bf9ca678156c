// Generated from the API server: see docs/reference/kinds.md. Do not edit.

export type LabelSelector = {
  matchExpressions?: LabelSelectorRequirement[];
  matchLabels?: { [key: string]: string };
};
export type LabelSelectorRequirement = { key: string; operator: string; values?: string[] };
export type Condition = {
  lastTransitionTime: string;
  message: string;
  observedGeneration?: number;
  reason: string;
  status: string;
  type: string;
};
