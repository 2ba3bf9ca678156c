import { execFileSync } from 'node:child_process';
import { describe } from '@jest/globals';
import caInjection from './ca-injection.ts';
import extraction from './extraction.ts';
import legacy from './legacy.ts';
import references from './references.ts';
import rollout from './rollout.ts';

export default function suite(fleet) {
  fleet.startSuite('apply');

  function shell(script, input) {
    const env = { ...fleet.stack.env, HOME: fleet.stack.workspace.state };
    return execFileSync('sh', ['-ec', script], { env, input, encoding: 'utf8', stdio: 'pipe' });
  }

  describe('a workload', () => rollout(fleet, shell));
  describe('a webhook configuration', () => caInjection(fleet));
  describe('references:', () => references(fleet, shell));
  describe('legacy kinds:', () => legacy(fleet, shell));
  describe('extract', () => extraction(fleet));
}
