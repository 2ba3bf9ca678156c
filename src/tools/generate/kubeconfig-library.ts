// All that is used of a library of 65 MB. `scripts/build-dist` bundles this file, so that no install needs the rest.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
