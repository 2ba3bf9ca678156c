import { hour, minute, second } from '../../shared/util/duration.ts';
import { refuse } from '../errors.ts';
import { parseDigits } from '../text/numbers.ts';
import { formatSeconds, parseDuration } from '../time/durations.ts';
import { fieldsOf, formatMoment, secondsOf, type Moment } from '../time/layouts.ts';
import { parseMoment } from '../time/parsing.ts';
import { utc, zoneAt, type Zone } from '../time/zones.ts';
import { numberOf, Struct, type Run, type TemplateFunction, type Value } from '../values.ts';
import { anything, define, refined, text, type Functions, type Parameter } from './define.ts';

const millisecond = 1_000_000n;
const yearOne = -62_135_596_800n * second;
const farthest = 8_000_000_000_000n * second;
const stepsPerTime = 60;

class Time extends Struct implements Moment {
  readonly type = 'time.Time';
  readonly nanoseconds: bigint;
  readonly zone: Zone;

  constructor(nanoseconds: bigint, zone = utc) {
    super();
    if (nanoseconds > farthest || nanoseconds < -farthest) refuse('the time is out of range');
    this.nanoseconds = nanoseconds;
    this.zone = zone;
  }

  text(): string {
    return formatMoment(this, '2006-01-02 15:04:05.999999999 -0700 MST');
  }

  override json(): string {
    return formatMoment(this, '2006-01-02T15:04:05.999999999Z07:00');
  }

  member(name: string): TemplateFunction | undefined {
    const method = methods.get(name);
    return method && ((args, run) => method([...args, this], run));
  }
}

const time: Parameter<Time> = {
  expected: 'a time',
  accept(value, budget) {
    budget.spend(stepsPerTime);
    return value instanceof Time ? value : undefined;
  },
};

const short = refined(text, (written, budget) => {
  if (written.length > 1000) refuse('a layout, date or duration is longer than 1,000 bytes');
  budget.spend(stepsPerTime + written.length * 20);
  return written;
});

const field = (name: keyof ReturnType<typeof fieldsOf>): TemplateFunction =>
  define([time], ([when]) => BigInt(fieldsOf(when)[name]));

/** Each takes its time as the last argument. */
const methods: Map<string, TemplateFunction> = new Map(
  Object.entries({
    ...{ Year: field('year'), Day: field('day'), YearDay: field('yearDay') },
    ...{ Hour: field('hour'), Minute: field('minute'), Second: field('second') },
    Unix: define([time], ([when]) => secondsOf(when)),
    UnixMilli: define([time], ([when]) => when.nanoseconds / millisecond),
    UnixNano: define([time], ([when]) => when.nanoseconds),
    UTC: define([time], ([when]) => new Time(when.nanoseconds)),
    IsZero: define([time], ([when]) => when.nanoseconds === yearOne),
    Format: define([short, time], ([layout, when]) => formatMoment(when, layout)),
    Before: define([time, time], ([other, when]) => when.nanoseconds < other.nanoseconds),
    After: define([time, time], ([other, when]) => when.nanoseconds > other.nanoseconds),
    Equal: define([time, time], ([other, when]) => when.nanoseconds === other.nanoseconds),
  }),
);

const dateInZone = define([short, anything, text], ([layout, value, zone], run) => {
  const { nanoseconds } = timeOf(value, run);
  const there = zoneAt(zone, Number(nanoseconds / millisecond), run.budget);
  return formatMoment({ nanoseconds, zone: there }, layout);
});
const dateModify = modifying(() => 0n);
const mustDateModify = modifying(() => refuse('the string is not a duration'));

const roundUnits = Object.entries({
  ...{ y: 365n * 24n * hour, mo: 30n * 24n * hour, d: 24n * hour },
  ...{ h: hour, m: minute, s: second },
});

export const functions: Functions = {
  now: define([], (_, run) => now(run)),
  date: define([anything, anything], (args, run) => dateInZone([...args, 'UTC'], run)),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: define([anything], (args, run) => dateInZone(['2006-01-02', ...args, 'UTC'], run)),
  htmlDateInZone: define([anything, text], (args, run) => dateInZone(['2006-01-02', ...args], run)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: parsing(() => new Time(yearOne)),
  mustToDate: parsing(() => refuse('the string does not fit the layout')),
  unixEpoch: define([time], ([when]) => String(secondsOf(when))),
  ago: define([anything], ([value], run) => {
    const age = now(run).nanoseconds - timeOf(value, run).nanoseconds;
    return formatSeconds((age + (age < 0n ? -second : second) / 2n) / second);
  }),
  duration: define([anything], ([value], { budget }) => {
    const written = text.accept(value, budget);
    return formatSeconds(
      written === undefined ? (integerOf(value) ?? 0n) : parseDigits(written, 10),
    );
  }),
  durationRound: define([anything], ([value], run) => {
    const length = lengthOf(value, run);
    const size = length < 0n ? -length : length;
    const [name, unit] = roundUnits.find(([, one]) => size > one) ?? [];
    return unit ? `${size / unit}${name ?? ''}` : '0s';
  }),
};

function now(run: Run): Time {
  return new Time(BigInt(Math.floor(run.now())) * millisecond);
}

function integerOf(value: Value): bigint | undefined {
  const number = numberOf(value);
  return typeof number === 'bigint' ? number : undefined;
}

/** sprig takes the present for anything that is neither a time nor seconds since the epoch. */
function timeOf(value: Value, run: Run): Time {
  if (value instanceof Time) return value;
  const seconds = integerOf(value);
  return seconds === undefined ? now(run) : new Time(seconds * second);
}

function lengthOf(value: Value, run: Run): bigint {
  if (value instanceof Time) return now(run).nanoseconds - value.nanoseconds;
  const written = short.accept(value, run.budget);
  return (written === undefined ? integerOf(value) : parseDuration(written)) ?? 0n;
}

function modifying(otherwise: () => bigint): TemplateFunction {
  return define(
    [short, time],
    ([change, when]) =>
      new Time(when.nanoseconds + (parseDuration(change) ?? otherwise()), when.zone),
  );
}

function parsing(otherwise: () => Time): TemplateFunction {
  return define([short, short], ([layout, written]) => {
    const moment = parseMoment(layout, written);
    return moment ? new Time(moment.nanoseconds, moment.zone) : otherwise();
  });
}
