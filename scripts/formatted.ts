import { format } from 'oxfmt';
import style from '../oxfmt.config.ts';

/** The text as `npm run format` would leave a file of that name. */
export async function formatted(file: string, text: string): Promise<string> {
  const { code, errors } = await format(file, text, style);
  if (errors.length > 0)
    throw new Error(`${file} does not parse: ${errors.map(({ message }) => message).join('; ')}`);
  return code;
}
