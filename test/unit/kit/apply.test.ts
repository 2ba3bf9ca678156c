import { describe } from '@jest/globals';
import builders from './apply/builders.ts';
import counterparts from './apply/counterparts.ts';
import extraction from './apply/extraction.ts';
import legacy from './apply/legacy.ts';

describe('a builder', builders);
describe('extract', extraction);
describe('a legacy', legacy);
describe("client-go's", counterparts);
