import { transformSync } from 'esbuild';

export default {
  process(source, sourcefile) {
    const { code } = transformSync(source, {
      sourcefile,
      loader: 'ts',
      format: 'esm',
      target: 'node24',
      sourcemap: 'inline',
    });
    return { code };
  },
};
