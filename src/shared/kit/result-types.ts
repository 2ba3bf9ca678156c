/**
 * TypeScript lets a callback return fields that its declared result lacks, so a misspelt optional
 * field would compile. Joined to the type of an argument, this makes it an error that gives the path.
 */
export type NoStrayFields<Given, Shape> = [StrayPaths<Given, Shape>] extends [never]
  ? unknown
  : { 'the result has no such field': StrayPaths<Given, Shape> };

/**
 * A result is inferred before its kinds are known, and `kind: 'Secret'` would widen to a string.
 * Nothing has the type that this adds, but it makes the compiler keep literals, at any depth.
 */
export type Inferred<Result> = Result | (Literals & { '~never': never });

interface Literals {
  [field: string]: '' | 0 | true | Literals;
}

/** Recursive schemas end the search at this depth. */
type MaxDepth = 12;

type StrayPaths<
  Given,
  Shape,
  Path extends string = '',
  Depth extends unknown[] = [],
> = Depth['length'] extends MaxDepth
  ? never
  : unknown extends Given | Shape
    ? never
    : Given extends { toJSON(): unknown }
      ? never
      : Given extends readonly (infer Item)[]
        ? StrayPaths<Item, ItemOf<Shape>, `${Path}[]`, [...Depth, Path]>
        : Given extends object
          ? StrayInObject<Given, Fitting<Shape, Given>, Path, [...Depth, Path]>
          : never;

type StrayInObject<Given, Shape, Path extends string, Depth extends unknown[]> = {
  [Field in keyof Given & string]: [Given[Field]] extends [undefined]
    ? never
    : [ValueAt<Shape, Field>] extends [never]
      ? `${Path}.${Field}`
      : StrayPaths<Given[Field], ValueAt<Shape, Field>, `${Path}.${Field}`, Depth>;
}[keyof Given & string];

/** The members of a union, such as the owned kinds, that the value could be meant as. */
type Fitting<Shape, Given> = Shape extends object ? (Given extends Shape ? Shape : never) : never;

type ItemOf<Shape> = Shape extends readonly (infer Item)[] ? Item : never;

type ValueAt<Shape, Field> = Shape extends unknown
  ? Field extends keyof Shape
    ? Shape[Field]
    : never
  : never;
