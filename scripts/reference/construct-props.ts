// The constructs' props, as their TSDoc describes them.
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { inPackage } from '../../src/tools/build/paths.ts';
import { code } from './markdown.ts';
import type { Setting } from './setting-table.ts';

const files = ['props.ts', 'cluster/props.ts', 'cell.ts', 'event-endpoint.ts'];

const interfaces = new Map(
  files
    .map((file) => inPackage(`cdk/${file}`))
    .map((path) =>
      ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true),
    )
    .flatMap(({ statements }) => statements.filter(ts.isInterfaceDeclaration))
    .map((declaration) => [declaration.name.text, declaration]),
);

function declarationOf(name: string): ts.InterfaceDeclaration {
  const declaration = interfaces.get(name);
  if (!declaration) throw new Error(`There is no interface ${name} in ${files.join(', ')}.`);
  return declaration;
}

/** Nested ones too, with names such as `order[].bake`. */
export function propsOf(name: string, prefix = ''): Setting[] {
  const { heritageClauses = [], members } = declarationOf(name);
  const parents = heritageClauses.flatMap(({ types }) => types.map((each) => each.getText()));
  return [...parents.flatMap((each) => propsOf(each, prefix)), ...propsIn(members, prefix)];
}

export const summaryOf = (name: string): string => commentOn(declarationOf(name));

function propsIn(members: readonly ts.TypeElement[], prefix: string): Setting[] {
  return members.filter(ts.isPropertySignature).flatMap((member) => {
    const { type, questionToken } = member;
    const name = prefix + member.name.getText();
    if (!type) throw new Error(`The prop ${name} has no type.`);
    const tag = ts.getJSDocTags(member).find(({ tagName }) => tagName.text === 'defaultValue');
    const fallback = questionToken ? ts.getTextOfJSDocComment(tag?.comment) : 'required';
    const prop = { name, type: typeText(type), fallback, meaning: commentOn(member) };
    return [prop, ...nestedIn(type, name)];
  });
}

function nestedIn(type: ts.TypeNode, name: string): Setting[] {
  if (ts.isArrayTypeNode(type)) return nestedIn(type.elementType, `${name}[]`);
  if (ts.isTypeLiteralNode(type)) return propsIn(type.members, `${name}.`);
  return interfaces.has(type.getText()) ? propsOf(type.getText(), `${name}.`) : [];
}

function typeText(type: ts.TypeNode): string {
  const text = type.getText();
  if (ts.isArrayTypeNode(type)) return `list of ${typeText(type.elementType)}`;
  if (ts.isParenthesizedTypeNode(type)) return typeText(type.type);
  if (text.includes('GrantProps')) return '[grant](#grants)';
  if (ts.isUnionTypeNode(type)) return type.types.map(typeText).join(' or ');
  if (ts.isTypeLiteralNode(type) || interfaces.has(text)) return 'object';
  if (text.includes('Record<string, string>')) return 'map of string';
  return /^[a-z]+$/.test(text) ? text : code(text.replaceAll("'", ''));
}

const commentOn = (node: ts.Node): string =>
  ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node).find(ts.isJSDoc)?.comment) ?? '';
