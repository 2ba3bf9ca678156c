import type { Config } from 'jest';

export default {
  roots: ['<rootDir>/test', '<rootDir>/examples'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/test/support/jest/transform.ts' },
  testEnvironment: '<rootDir>/test/support/jest/environment.ts',
  testEnvironmentOptions: { customExportConditions: ['outrigger-source', 'node'] },
  globalSetup: '<rootDir>/test/support/jest/install.ts',
  testSequencer: '<rootDir>/test/support/jest/sequencer.ts',
  // The tests mostly wait, so three stacks fit on two cores.
  maxWorkers: 3,
  testTimeout: 120_000,
} satisfies Config;
