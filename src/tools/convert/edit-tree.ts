// Makes a YAML document hold another value, with as few changes as can be, and all its comments.
import { isDeepStrictEqual } from 'node:util';
import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Pair,
  Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
  type Node,
} from 'yaml';
import { aliasLimit } from '../generate/yaml/documents.ts';
import { fieldOf, isRecord } from '../../shared/kube/objects.ts';

/** An item of a list that takes no other's place, so that those after it keep their comments. */
export class Inserted {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

/**
 * `before` is what the tree holds. An item that is undefined in `after` is taken out of its list.
 * The tree stays as it is, and shares with the result the nodes that do not change.
 */
export function edited(tree: Document, before: unknown, after: unknown): Document {
  const edit = (from: Document): Document => {
    const contents = editNode(from, from.contents, before, after);
    return Object.assign(new Document(undefined, from.options), from, { contents });
  };
  const sparing = edit(tree);
  if (!hasAlias(tree.contents)) return sparing;
  // To change what an alias stands for changes the alias too, which is not always wanted.
  const plain = edit(withoutAliases(tree.clone()));
  return holdsTheSame(sparing, plain) ? sparing : plain;
}

function hasAlias(node: unknown): boolean {
  if (isPair(node)) return hasAlias(node.key) || hasAlias(node.value);
  return isCollection(node) ? node.items.some(hasAlias) : isAlias(node);
}

function holdsTheSame(a: Document, b: Document): boolean {
  try {
    return isDeepStrictEqual(a.toJS(aliasLimit), b.toJS(aliasLimit));
  } catch {
    // An anchor has gone with a field.
    return false;
  }
}

function withoutAliases(tree: Document): Document {
  const anchored = new Map<string, Node>();
  visit(tree, {
    Alias(_, { source, comment, commentBefore }) {
      return Object.assign(anchored.get(source)?.clone() ?? tree.createNode(null), {
        comment,
        commentBefore,
      }) as Node;
    },
    Value(_, node) {
      if (node.anchor) anchored.set(node.anchor, node);
      delete node.anchor;
    },
  });
  return tree;
}

type Fields = Record<string, unknown>;

const isGone = (name: string, before: Fields, after: Fields): boolean =>
  Object.hasOwn(before, name) && !Object.hasOwn(after, name);

/** Whether a field that is to go may have come by a merge key. */
const losesMerged = (map: YAMLMap, before: Fields, after: Fields): boolean =>
  map.items.some((pair) => nameOf(pair) === '<<') &&
  Object.keys(before).some((name) => isGone(name, before, after));

function editNode(tree: Document, node: unknown, before: unknown, after: unknown): Node {
  if (isNode(node) && isDeepStrictEqual(before, after)) return node;
  if (isMap(node) && isRecord(before) && isRecord(after) && !losesMerged(node, before, after))
    return editMap(tree, node, before, after);
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
    return editList(tree, node, before, after);
  return replacement(tree, node, after);
}

function replacement(tree: Document, node: unknown, value: unknown): Node {
  return isScalar(node) && typeof value === 'string'
    ? Object.assign(new Scalar(value), node, { value, tag: undefined })
    : Object.assign(freshNode(tree, value), { commentBefore: commentsIn([node]) });
}

function editList(tree: Document, list: YAMLSeq, before: unknown[], after: unknown[]): YAMLSeq {
  const placed = after.filter((item) => !(item instanceof Inserted));
  const gone = list.items.filter((_, index) => placed[index] === undefined);
  let index = -1;
  const items = after.flatMap((item) => {
    if (item instanceof Inserted) return [freshNode(tree, item.value)];
    index += 1;
    return item === undefined ? [] : [editNode(tree, list.items[index], before[index], item)];
  });
  const comment = joined([commentsIn(gone), list.comment]);
  return Object.assign(new YAMLSeq(tree.schema), list, { items, comment });
}

function editMap(tree: Document, map: YAMLMap, before: Fields, after: Fields): YAMLMap {
  const items = map.items.map(({ key, value }) => new Pair(key, value));
  const pairs = new Map(items.map((pair) => [nameOf(pair), pair]));
  const added: Pair<Node, Node>[] = [];
  for (const [name, value] of Object.entries(after)) {
    const pair = pairs.get(name);
    if (isDeepStrictEqual(fieldOf(before, name), value)) continue;
    if (pair) pair.value = editNode(tree, pair.value, before[name], value);
    else added.push(tree.createPair(name, freshNode(tree, value)));
  }
  // What is added takes the place, and the comments, of what goes.
  const goes = (pair: Pair): boolean => isGone(nameOf(pair), before, after);
  const gone = items.filter(goes);
  const comments = commentsIn(gone.flatMap(({ key, value }) => [key, value]));
  if (added[0]) added[0].key.commentBefore = comments;
  const place = gone[0] ? items.indexOf(gone[0]) : items.length;
  return Object.assign(new YAMLMap(tree.schema), map, {
    items: [...items.slice(0, place), ...added, ...items.slice(place).filter((it) => !goes(it))],
    comment: added[0] ? map.comment : joined([comments, map.comment]),
  });
}

function freshNode(tree: Document, value: unknown): Node {
  // An alias, or a merge, may stand in the way of the list that holds an insertion.
  const plain = (_: unknown, each: unknown): unknown =>
    Array.isArray(each)
      ? each.flatMap((item: unknown) =>
          item === undefined ? [] : [item instanceof Inserted ? item.value : item],
        )
      : each;
  return tree.createNode(value, plain, { aliasDuplicateObjects: false });
}

/** The parser makes a symbol of a merge key. */
function nameOf({ key }: Pair): string {
  const value = isScalar(key) ? key.value : key;
  return typeof value === 'symbol' ? '<<' : String(value);
}

function commentsIn(nodes: unknown[]): string | undefined {
  const comments: (string | null | undefined)[] = [];
  for (const root of nodes.filter(isNode)) {
    visit(root, {
      Node: (_, { commentBefore, comment }) => void comments.push(commentBefore, comment),
    });
  }
  return joined(comments);
}

function joined(comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join('\n') || undefined;
}
