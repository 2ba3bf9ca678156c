import type { ValueGenerator } from './define-generator.ts';
import { password } from './password.ts';
import { uuid } from './uuid.ts';

/** The bundled generators. Their CRDs, their controllers and `import` follow from this list. */
export const generators: readonly ValueGenerator[] = [password, uuid];
