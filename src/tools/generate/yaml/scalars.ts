// The scalars of kubectl's YAML library: `yes` is true, a time is text, and numbers are Go's.
import { Schema, type ScalarTag, type Tags } from 'yaml';

const digits = {
  integer: /^[-+]?(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i,
  float: /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i,
};

/** Text that is nearly a number stays text. An integer that a number would round is a bigint. */
function numberIn(text: string): number | bigint | string {
  const plain = text.replaceAll('_', '');
  if (!digits.integer.test(plain)) {
    return digits.float.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : text;
  }
  const size = BigInt(plain.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
  const integer = plain.startsWith('-') ? -size : size;
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

const numberTag = (name: string): ScalarTag => ({
  tag: `tag:yaml.org,2002:${name}`,
  default: true,
  identify: (value) => typeof value === 'number' || typeof value === 'bigint',
  test: /^(?=[-+.\d])[-+_]*(0_*(x[\da-f_]+|o[0-7_]+|b[01_]+)|[\d_]*(\.[\d_]*)?(e[-+\d_]+)?)$(?<=[^-+])/i,
  resolve: numberIn,
  // A number keeps its spelling, such as that of a file's mode.
  stringify: ({ source, value }) => (source && numberIn(source) === value ? source : String(value)),
});

/** kubectl refuses these, or takes them for line breaks, unless they are escaped. */
const unprintable = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** JSON that reads the same as YAML. */
export const withEscapes = (json: string): string =>
  json.replace(unprintable, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);

function asKubectlReads(tag: Tags[number]): Tags {
  if (typeof tag === 'string' || tag.collection) return [tag];
  if (/:(int|float|timestamp)$/.test(tag.tag)) return [];
  const { stringify } = tag;
  if (!tag.tag.endsWith(':str') || !stringify) return [tag];
  const escaping: typeof stringify = (item, ...rest) =>
    String(item.value).search(unprintable) < 0
      ? stringify(item, ...rest)
      : withEscapes(JSON.stringify(item.value));
  return [{ ...tag, stringify: escaping }];
}

export const kubectlSchema = new Schema({
  schema: 'yaml-1.1',
  // Other readers take more for numbers and times, so such text is written in quotes.
  compat: 'yaml-1.1',
  customTags: (tags) => [...tags.flatMap(asKubectlReads), numberTag('int'), numberTag('float')],
});
