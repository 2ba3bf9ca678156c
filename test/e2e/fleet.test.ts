import { describe } from '@jest/globals';
import { useFleet } from '../support/fleet.ts';
import access from './access/index.ts';
import counts from './counts/index.ts';
import isolation from './isolation/index.ts';
import operate from './operate/index.ts';
import outages from './outages/index.ts';
import quiet from './quiet/index.ts';
import sync from './sync/index.ts';

const fleet = useFleet('fleet', { servers: true });

describe('counts:', () => counts(fleet));
describe('quiet:', () => quiet(fleet));
describe('sync:', () => sync(fleet));
describe('access:', () => access(fleet));
describe('isolation:', () => isolation(fleet));
describe('outages:', () => outages(fleet));
// Last, as it moves a cluster to another cell.
describe('operate:', () => operate(fleet));
