import { aws } from './aws/index.ts';
import { consul } from './consul/index.ts';
import type { Provider } from './define-provider.ts';
import { vault } from './vault/index.ts';

/** The bundled providers. The CRDs, the grants, the event rules and the command line follow from this list. */
export const providers: readonly Provider[] = [aws, vault, consul];
