import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { bytesOf, parseJson } from '../../src/property/json.ts';
import { PropertyError, propertyOf } from '../../src/property/index.ts';

/** What would be stored, or undefined if the path reaches nothing. */
function read(text, path) {
  const json = parseJson(Buffer.from(text));
  if (typeof json === 'string') throw new Error(`the test's JSON is not valid: ${json}`);
  const found = propertyOf(json, path);
  return found && Buffer.from(bytesOf(found)).toString();
}

function refusalOf(text, path) {
  try {
    read(text, path);
    return undefined;
  } catch (error) {
    if (error instanceof PropertyError) return error.message;
    throw error;
  }
}

/** Each row is a rule, the JSON, a path, and what the path gives. */
const rules = (rows) =>
  test.each(rows)('%s', (_rule, text, path, expected) => {
    expect(read(text, path)).toBe(expected);
  });

describe('a name', () => {
  rules([
    ['wins over the path that it spells', '{"foo":{"bar":"w"},"foo.bar":"v"}', 'foo.bar', 'v'],
    ['wins over a wildcard', '{"ab":1,"a*":2}', 'a*', '2'],
    ['wins over a modifier', '{"@keys":1}', '@keys', '1'],
    ['is found even if it is a malformed path', '{"!1x":1}', '!1x', '1'],
    ['is found even if it holds null', '{"a":{"b":1},"a.b":null}', 'a.b', ''],
    ['may begin with @ if no modifier has it', '{"a":{"@type":1}}', 'a.@type', '1'],
    ['may be a number or #', '{"a":{"0":{"#":1}}}', 'a.0.#', '1'],
    ['may be empty', '{"a":{"":{"b":1}}}', 'a..b', '1'],
    ['holds escaped characters', '{"a":{"b.|*":1,"b.|c":2}}', 'a.b\\.\\|\\*', '1'],
    ['is compared after its JSON escapes are read', '{"a":{"\\u00e9":1}}', 'a.é', '1'],
    ['keeps its case', '{"a":1}', 'A', undefined],
    ['that repeats gives its first value', '{"a":1,"a":2}', 'a', '1'],
    ["finds nothing of JavaScript's objects", '{"a":{}}', 'a.constructor', undefined],
    ['finds nothing inside a string', '{"a":"[1]"}', 'a|0', undefined],
  ]);
});

describe('a value', () => {
  const numbers = '[12345678901234567890,1.50,1E3,-0]';
  rules([
    ['that is a string loses its quotes only', '{"a":{"b":" x\\n\\"y\\n"}}', 'a.b', ' x\n"y\n'],
    ['that is a number keeps its digits', numbers, '1', '1.50'],
    ['keeps its digits in a new array', numbers, '#.@this', numbers],
    ['that is an object keeps its text', '{"a":[{ "b" : "\\/" }]}', 'a.0', '{ "b" : "\\/" }'],
    ['that is the whole document keeps its last newline', '{"a":1}\n', '@this', '{"a":1}\n'],
  ]);
});

describe('a wildcard', () => {
  rules([
    ['gives the first field that fits', '{"x":0,"ab":1,"ac":2}', 'a*', '1'],
    ['goes on to a field where the rest is found', '{"a":{},"b":{"c":1}}', '*.c', '1'],
    [
      'stops at a field where a query matched',
      '{"a":[{"k":1}],"b":[{"k":1,"v":2}]}',
      '*.#(k=1).v',
      undefined,
    ],
    ['tries a longer run after a false start', '{"abab":0,"ababc":1}', '*abc', '1'],
    ['? is one character, however many bytes', '{"a":0,"a🔑🔑":1,"a🔑":2}', 'a?', '2'],
    ['takes an escaped star literally', '{"ab1":1,"a*1":2}', 'a\\*?', '2'],
    ['is no index', '[1]', '*', undefined],
  ]);
});

describe('an array', () => {
  const rows = '[{"k":[1,2]},{},{"k":[3]}]';
  rules([
    ['has nothing past its end', rows, '3', undefined],
    ['has no negative index', rows, '-1', undefined],
    ['leaves out the items that lack the rest of the path', rows, '#.k', '[[1,2],[3]]'],
    ['takes what follows a dot for each item', rows, '#.k.#', '[2,1]'],
    ['takes what follows a pipe for the result', rows, '#.k|#', '2'],
    ['is what two leading dots make of a document', '{"a":1}', '..0.a', '1'],
  ]);
});

describe('a query', () => {
  test.each([
    ['=10', '[10]'],
    ['==10', '[10]'],
    ['!=10', '[9,11]'],
    ['<10', '[9]'],
    ['<=10', '[9,10]'],
    ['> 10', '[11]'],
    ['>=1e1', '[10,11]'],
  ])('compares numbers by value: %s', (condition, expected) => {
    expect(read('[9,10,11]', `#(${condition})#`)).toBe(expected);
  });

  test.each([
    ['~true', '[0,1,2]'],
    ['~false', '[3,4,5,7]'],
    ['~null', '[5,7]'],
    ['~*', '[0,1,2,3,4,5,6]'],
  ])('reads loosely written flags: %s', (likeness, expected) => {
    const flags = [true, 'T', 2, 'false', 0, null, 'yes', undefined];
    const text = JSON.stringify(flags.map((on, id) => ({ id, on })));
    expect(read(text, `#(on=${likeness})#.id`)).toBe(expected);
  });

  const ids = '[9007199254740992,9007199254740993]';
  rules([
    ['tells apart integers that round alike', ids, '#(=9007199254740993)', '9007199254740993'],
    ['compares strings as text', '["9","10"]', '#(<"2")#', '["10"]'],
    ['orders strings by their UTF-8 bytes', '["🔑","a"]', '#(>"ｚ")#', '["🔑"]'],
    ['compares booleans', '[false,true]', '#(!=false)#', '[true]'],
    ['takes a string without quotes', '["a","b"]', '#(=b)', 'b'],
    ['takes any character in quotes', '[[")|.\\""]]', '#.#(=")|.\\"")', '[")|.\\""]'],
    ['gives what does not fit a pattern', '["ab","cb",1]', '#(!%"a*")#', '["cb"]'],
    ['with no operator asks that the field exists', '[{},{"k":null}]', '#(k)', '{"k":null}'],
    ['may stand in square brackets', '[{"k":1,"v":2}]', '#[k=1].v', '2'],
    ['for one item finds nothing if none passes', '[1]', '#(=2)', undefined],
    ['for all items gives an empty array if none passes', '[1]', '#(=2)#', '[]'],
    ['that nothing passes is still piped', '[{"k":1}]', '#(k=2)#.k|0', undefined],
  ]);
});

describe('a modifier', () => {
  const objects = '[{"a":1,"b":2},0,{},{"a":3}]';
  rules([
    ['@valid changes nothing', '[ 1 ]', '@valid', '[ 1 ]'],
    ['@ugly keeps the spaces in strings', '[ "a\\" b", 1.0 ]', '@ugly', '["a\\" b",1.0]'],
    ['@reverse turns an object around', '{"a":1,"b":2}', '@reverse', '{"b":2,"a":1}'],
    ['@flatten opens one level', '[1,[],[2,[3]]]', '@flatten', '[1,2,[3]]'],
    ['@flatten opens all levels if asked', '[1,[2,[3]]]', '@flatten:{"deep":true}', '[1,2,3]'],
    ['@join lets the later field win', objects, '@join', '{"a":3,"b":2}'],
    ['@join keeps both if asked', objects, '@join:{"preserve":true}', '{"a":1,"b":2,"a":3}'],
    ['@group turns columns into rows', '{"a":[1,2],"b":[3]}', '@group', '[{"a":1,"b":3},{"a":2}]'],
    ['@keys gives null for each item of an array', '[1,2]', '@keys', '[null,null]'],
    ['@values keeps the order', '{"2":"a","1":"b"}', '@values', '["a","b"]'],
    ['@tostr escapes as Go does', '{"a":"<"}', '[a.@tostr]', '["\\"\\u003c\\""]'],
    ['@fromstr finds nothing in a string that is not JSON', '["{"]', '0.@fromstr', undefined],
    [
      '@dig goes in the order of the text',
      '{"a":[{"k":1},{"k":2}],"b":{"k":3}}',
      '@dig:k',
      '[1,2,3]',
    ],
    [
      '@pretty keeps short arrays on one line',
      '{"b":[1,2],"a":{}}',
      '@pretty',
      '{\n  "b": [1, 2],\n  "a": {}\n}\n',
    ],
    [
      '@pretty takes an order, an indent, a prefix and a width',
      '{"b":[1,2],"a":0}',
      '@pretty:{"sortKeys":true,"indent":"\\t","prefix":" ","width":8}',
      '{\n \t"a": 0,\n \t"b": [\n \t\t1,\n \t\t2\n \t]\n }\n',
    ],
  ]);
});

describe('a multipath', () => {
  const text = '{"a":{"b":1},"c":[2,3]}';
  rules([
    ['leaves out what is missing', text, '[a.b,x,c.1]', '[1,3]'],
    ['names a field after its last step, or _', text, '{a.b,c.#}', '{"b":1,"_":2}'],
    ['takes names with and without quotes', text, '{"x,y":a.b,z:c.0}', '{"x,y":1,"z":2}'],
    ['takes literals', text, '[!"]",!1.50,!null,!{"k":[]}]', '["]",1.50,null,{"k":[]}]'],
    ["does not take a modifier's argument for a name", text, '[a.@dig:b]', '[[1]]'],
    ['may be followed by more steps', text, '{"n":c}.n.0', '2'],
  ]);
});

describe('a refusal', () => {
  test.each([
    ['#(k=1', 'a query is not closed'],
    ['#(k=1)x', 'a query may be followed only by'],
    ['#(k!1)', 'not part of != or !%'],
    ['#(k=~yes)', 'only true, false, null or *'],
    ['#(k="\\x")', 'a string in a query is not valid JSON'],
    ['@flatten:{deep}', "a modifier's argument is not valid JSON"],
    ['![1,', 'a literal is not valid JSON'],
    ['!"a"b', 'a literal may be followed only by'],
  ])('names what is wrong with %s', (path, cause) => {
    expect(refusalOf('[{"k":1}]', path)).toContain(cause);
  });

  test('comes at 1,025 characters and not before', () => {
    expect(read('{}', '🔑'.repeat(1024))).toBeUndefined();
    expect(refusalOf('{}', 'a'.repeat(1025))).toContain('limit of 1024 characters');
  });

  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  const long = JSON.stringify(['a'.repeat(60_000)]);

  test('comes when @pretty is past 100 levels', () => {
    expect(refusalOf(nested(101), '@pretty')).toBeUndefined();
    expect(refusalOf(nested(102), '@pretty')).toContain('limit of 100 levels');
  });

  test.each([
    ['doubles its result at every step', long, '[@this,@this].'.repeat(60) + '0'],
    ['doubles its escapes at every step', long, '@tostr.'.repeat(100) + '0'],
    ['searches within a search', nested(200), '@dig:'.repeat(100) + 'k'],
    ['matches a long pattern at every place', long, `#(%"*${'a'.repeat(900)}b")`],
  ])('ends a path that %s', (_what, text, path) => {
    expect(refusalOf(text, path)).toContain('limit of 1,000,000 steps');
  });

  test('spares a query over the largest value of Secrets Manager', () => {
    const users = Array.from({ length: 1500 }, (_, id) => ({ id, roles: ['r', `role-${id}`] }));
    const text = JSON.stringify(users).padEnd(65_536);
    expect(read(text, '#(roles.#(%"*-1499"))#.{id}')).toBe('[{"id":1499}]');
  });
});

test('every example of the manual gives what it says', () => {
  const page = readFileSync('docs/reference/properties.md', 'utf8');
  const [, text] = /```json\n([^]*?)```/.exec(page);
  const examples = [...page.matchAll(/^\| `(.+?)` +\| `(.+?)` +\|/gm)];
  expect(examples.length).toBeGreaterThan(15);
  for (const [, path, expected] of examples) {
    expect([path, read(text, path.replaceAll('\\|', '|'))]).toEqual([path, expected]);
  }
});

test('any value is reached by the escaped names that lead to it', async () => {
  const names = fc.array(fc.string({ minLength: 1 }), { minLength: 2, maxLength: 5 });
  await fc.assert(
    fc.property(names, fc.string({ unit: 'binary' }), (steps, value) => {
      const text = JSON.stringify(steps.reduceRight((inner, name) => ({ [name]: inner }), value));
      const path = steps.map((name) => name.replace(/\W/g, '\\$&')).join('.');
      expect(read(text, path)).toBe(value);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any path ends in a value, nothing, or a refusal that holds none of the JSON', async () => {
  const text = '[{"a":["PLANTED",7654321,{"PLANTED":null}],"b":"{\\"PLANTED\\":"},[true,[]]]';
  const modifiers = 'this ugly pretty reverse flatten join group keys values tostr fromstr dig:';
  const pieces = fc.constantFrom(
    ...'ab01.|#()[]{}"\\!@:,*?=<%~ \ud800',
    ...['0.', '#.', '#(', ')#', '0.a.', '!true', '{a,b}.'],
    ...modifiers.split(' ').flatMap((name) => [`@${name}`, `@${name}|`]),
  );
  const seen = new Set();
  await fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      const path = parts.join('');
      const refusal = refusalOf(text, path);
      seen.add(refusal ? 'refusal' : typeof read(text, path));
      return !/PLANTED|7654321/.test(refusal ?? '');
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(seen).toEqual(new Set(['string', 'undefined', 'refusal']));
});
