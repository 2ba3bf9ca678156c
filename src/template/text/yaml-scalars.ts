import { Numeral } from '../values.ts';
import { parseInteger } from './numbers.ts';

const float = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/;

/** What a scalar without quotes means in YAML 1.1, as Go reads it. Undefined for a string. */
export function plainValue(text: string): boolean | Numeral | null | undefined {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (/^(\.(nan|NaN|NAN)|[+-]?\.(inf|Inf|INF))$/.test(text)) {
    return new Numeral(text, text.replace(/\.inf/i, 'Infinity'));
  }
  if (!/^[\d.+-]/.test(text)) return undefined;
  const decimal = decimalOf(text.replaceAll('_', ''));
  return decimal === undefined ? undefined : new Numeral(text, decimal);
}

function decimalOf(text: string): string | undefined {
  const integer = parseInteger(text);
  if (integer !== undefined) return String(integer);
  const [, sign, whole, fraction, exponent = ''] = float.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole.replace(/^0+/, '') || '0') + (fraction ? `.${fraction}` : '');
  return (sign === '-' ? sign : '') + digits + exponent;
}
