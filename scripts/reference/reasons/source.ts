import { globSync } from 'node:fs';
import ts from 'typescript';
import { inPackage } from '../../../src/tools/build/paths.ts';

const reporters = [
  'src/{controllers,extensions,generators,hosts,providers,shared}/**/*.ts',
  'src/tools/fleet/summary.ts',
];

/**
 * Every word that the code gives to a property or a parameter named `reason`. Constants and unions
 * are followed through their types. A plain `string` passes on a reason that is given elsewhere.
 */
export function reasonsInSource(
  paths: string[] = globSync(reporters.map((pattern) => inPackage(pattern))),
): Set<string> {
  const program = ts.createProgram(paths, {
    module: ts.ModuleKind.NodeNext,
    allowImportingTsExtensions: true,
    strict: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const nodes = paths.flatMap((path) => program.getSourceFile(path) ?? []).flatMap(descendantsOf);
  const positions = reasonPositions(nodes);
  const words = nodes
    .flatMap((node) => reasonGivenBy(node, positions) ?? [])
    .flatMap((given) => wordsOf(given, checker));
  return new Set(words.filter((word) => /^[A-Z]\w+$/.test(word)));
}

function descendantsOf(root: ts.Node): ts.Node[] {
  const all = [root];
  for (const node of all) ts.forEachChild(node, (child) => void all.push(child));
  return all;
}

const isReason = ({ name }: { name: ts.Node }): boolean => name.getText() === 'reason';

/** Which argument is the reason, by the name of each function or class that takes one. */
function reasonPositions(nodes: ts.Node[]): Map<string, number> {
  const parameters = nodes.filter(ts.isParameter).filter(isReason);
  return new Map(
    parameters.map((parameter) => {
      const { parent } = parameter;
      const name = ts.getNameOfDeclaration(
        ts.isConstructorDeclaration(parent) ? parent.parent : parent,
      );
      return [name?.getText() ?? '', parent.parameters.indexOf(parameter)];
    }),
  );
}

function reasonGivenBy(node: ts.Node, positions: Map<string, number>): ts.Expression | undefined {
  if (ts.isPropertyAssignment(node) || ts.isParameter(node) || ts.isVariableDeclaration(node))
    return isReason(node) ? node.initializer : undefined;
  if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return undefined;
  const position = positions.get(calleeOf(node));
  return position === undefined ? undefined : node.arguments?.[position];
}

function calleeOf(call: ts.CallExpression | ts.NewExpression): string {
  if (call.expression.kind !== ts.SyntaxKind.SuperKeyword) return call.expression.getText();
  return (
    ts.findAncestor(call, ts.isClassLike)?.heritageClauses?.[0]?.types[0]?.getText() ?? 'super'
  );
}

function wordsOf(node: ts.Expression, checker: ts.TypeChecker): string[] {
  const within = (...parts: ts.Expression[]): string[] =>
    parts.flatMap((part) => wordsOf(part, checker));
  if (ts.isConditionalExpression(node)) return within(node.whenTrue, node.whenFalse);
  if (ts.isBinaryExpression(node)) return within(node.left, node.right);
  if (ts.isTemplateExpression(node)) return spellingsOf(node, checker);
  const type = checker.getTypeAtLocation(node);
  return (type.isUnion() ? type.types : [type]).flatMap((each) =>
    each.isStringLiteral() ? each.value : [],
  );
}

/** The words that a template such as `${kind}NotFound` can give. */
function spellingsOf(template: ts.TemplateExpression, checker: ts.TypeChecker): string[] {
  const { head, templateSpans } = template;
  if (templateSpans.some(({ literal }) => /\W/.test(literal.text))) return [];
  return templateSpans.reduce(
    (starts, { expression, literal }) => {
      const parts = wordsOf(expression, checker);
      if (parts.length === 0)
        throw new Error(`Give the parts of the reason ${template.getText()} literal types.`);
      return starts.flatMap((start) => parts.map((part) => start + part + literal.text));
    },
    [head.text],
  );
}
