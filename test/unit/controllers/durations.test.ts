import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { durationSeconds } from '../../../src/shared/util/duration.ts';
import { Duration } from '../../../src/controllers/external/kinds/fields.ts';
import { formatSeconds, parseDuration } from '../../../src/template/time/durations.ts';

const units = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 3.6e12 };
const run = (property, examples) => fc.assert(property, { seed: 1, numRuns: 5000, examples });
/** Templates work on bytes. */
const inTemplate = (text) => parseDuration(Buffer.from(text).toString('latin1'));

/** The grammar of Go's durations, a character at a time. Gives nanoseconds, with no sign or bound. */
function lengthOf(text) {
  if (text === '0') return 0n;
  const rest = [...text];
  const take = (fits) => {
    let taken = '';
    while (rest.length > 0 && fits(rest[0])) taken += rest.shift();
    return taken;
  };
  const isDigit = (character) => '0123456789'.includes(character);
  let sum = 0n;
  do {
    const whole = take(isDigit);
    const fraction = rest[0] === '.' && rest.shift() ? take(isDigit) : '';
    const unit = take((character) => character !== '.' && !isDigit(character));
    if (whole + fraction === '' || !Object.hasOwn(units, unit)) return undefined;
    sum += (BigInt(whole + fraction) * BigInt(units[unit])) / 10n ** BigInt(fraction.length);
  } while (rest.length > 0);
  return sum;
}

const digits = fc.string({ unit: fc.constantFrom(...'0159'), maxLength: 8 });
const term = fc.tuple(
  digits,
  fc.constantFrom('', '.'),
  digits,
  fc.constantFrom(...Object.keys(units)),
);
const nearlyValid = fc
  .array(term, { minLength: 1, maxLength: 3 })
  .map((all) => all.flat().join(''));
const piece = fc.constantFrom(...'01.-+ \nedSH٣', ...Object.keys(units), 'constructor');
const text = fc.oneof(
  nearlyValid,
  fc
    .tuple(nearlyValid, fc.nat(9), piece)
    .map(([all, at, more]) => all.slice(0, at) + more + all.slice(at)),
  fc.string({ unit: piece, maxLength: 6 }),
  fc.string({ unit: 'binary' }),
);

test("a spec takes Go's durations that have no sign, and reads each as its length", async () => {
  await run(
    fc.property(text, (written) => {
      const length = lengthOf(written);
      expect(Duration.safeParse(written).success).toBe(
        length !== undefined && written.length <= 64,
      );
      if (length === undefined) return;
      const seconds = Number(length) / 1e9;
      // Go drops what is left of a nanosecond in each term.
      expect(Math.abs(durationSeconds(written) - seconds)).toBeLessThan(4e-9 + seconds * 1e-12);
    }),
  );
});

test("a template takes Go's durations that fit in 64 bits, to the nanosecond", async () => {
  const edges = ['', '-'].flatMap((sign) =>
    [-1n, 0n, 1n].map((step) => [`${sign}${2n ** 63n + step}ns`]),
  );
  const signed = fc.tuple(fc.constantFrom('', '-', '+'), text).map((both) => both.join(''));
  await run(
    fc.property(signed, (written) => {
      const length = lengthOf('+-'.includes(written[0]) ? written.slice(1) : written);
      const value = length && written[0] === '-' ? -length : length;
      const fits = value !== undefined && BigInt.asIntN(64, value) === value;
      expect(inTemplate(written)).toBe(fits ? value : undefined);
    }),
    edges,
  );
});

test('a duration that a template writes is read back the same', async () => {
  await run(
    fc.property(fc.bigInt(-9_000_000_000n, 9_000_000_000n), (seconds) => {
      expect(inTemplate(formatSeconds(seconds))).toBe(seconds * 1_000_000_000n);
    }),
  );
});
