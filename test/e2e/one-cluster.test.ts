import { describe } from '@jest/globals';
import { useFleet } from '../support/fleet.ts';
import contract from '../contract/models.ts';
import backends from './backends/index.ts';
import chart from './chart/index.ts';
import events from './events/index.ts';

const fleet = useFleet('one-cluster', { clusters: ['east'], servers: true });

describe('contract:', () => contract(fleet));
describe('events:', () => events(fleet));
describe('backends:', () => backends(fleet));
// Last, as it uninstalls the chart.
describe('chart:', () => chart(fleet));
