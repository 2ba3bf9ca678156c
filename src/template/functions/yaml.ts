import { readYaml, YamlFault } from '../text/yaml-reader.ts';
import { Dict } from '../values.ts';
import { define, text, type Functions } from './define.ts';

export const functions: Functions = {
  fromYaml: define([text], ([yaml], { budget }) => {
    try {
      return readYaml(yaml, budget);
    } catch (error) {
      // Templates written for ESO and Helm test for this key.
      if (error instanceof YamlFault) return new Dict([['Error', error.message]]);
      throw error;
    }
  }),
};
