// One cluster goes from a worker to standalone and on to Lambda. The main job runs on Lambda in the sync suite.
import { beforeAll, describe } from '@jest/globals';
import { otherCluster } from '../sync/kubernetes.ts';
import mainJob from '../sync/main-job.ts';
import { backToLambda, toStandalone, toWorkerAndBack } from './moves.ts';
import run from './run.ts';
import standalone from './standalone.ts';
import waves from './waves.ts';
import worker from './worker.ts';

export default function suite(fleet) {
  fleet.startSuite('hosts', { settings: { settleSeconds: 2, recheckSeconds: 2 } });
  fleet.deleteTenantsAfterEach();
  beforeAll(() => fleet.putFirst('west'));
  const carried = {};

  describe('in waves,', () => waves(fleet));
  describe('a worker', () => worker(fleet));
  describe('on a worker,', () => mainJob(fleet));
  describe('read by a worker,', () => otherCluster(fleet));
  describe('from a worker to standalone,', () => toStandalone(fleet, carried));
  describe('standalone,', () => mainJob(fleet));
  describe('a standalone process', () => standalone(fleet));
  describe('from standalone to Lambda,', () => backToLambda(fleet, carried));
  describe('from Lambda to a worker and back,', () => toWorkerAndBack(fleet, carried));
  describe('outrigger run', () => run(fleet));
}
