import { describe } from '@jest/globals';
import { useFleet } from '../support/fleet.ts';
import access from './access/index.ts';
import sync from './sync/index.ts';

const fleet = useFleet('controllers');

describe('sync:', () => sync(fleet));
describe('access:', () => access(fleet));
