const million = 1e6;

export const priceList = { region: 'us-east-1', date: '2026-07', currency: 'USD' };

export const hoursInMonth = 730;

/** List prices, with no free tier. What is not paid by use is for a month. */
export const prices = {
  fifoRequest: 0.5 / million,
  standardRequest: 0.4 / million,
  invocation: 0.2 / million,
  /** On arm64. */
  gbSecond: 0.0000133334,
  ledgerRead: 0.125 / million,
  ledgerWrite: 0.625 / million,
  secretsManagerCall: 5 / million,
  /** To take it in, and to keep it for three months. */
  logGb: 0.5 + 3 * 0.03,
  alarm: 0.1,
  metric: 0.3,
  dashboard: 3,
  /** Fargate's. */
  vCpu: 29.55,
  memoryGb: 3.24,
};

/** How a cell's `reconcile` reaches AWS. */
export const networks = {
  nat: { monthly: 32.85, gb: 0.045 },
  /** Five, in two zones. */
  endpoints: { monthly: 5 * 2 * 7.3, gb: 0.01 },
  none: { monthly: 0, gb: 0 },
};
export type Network = keyof typeof networks;
