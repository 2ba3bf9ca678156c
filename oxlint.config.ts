import { defineConfig } from 'oxlint';

const errors = (plugin: string, names: string): Record<string, 'error'> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${plugin}/${name}`, 'error']));

// With the category `correctness`, these make ESLint's recommended rules and typescript-eslint's strict ones.
const recommended = `eqeqeq no-array-constructor no-case-declarations no-empty no-fallthrough no-prototype-builtins no-regex-spaces
  no-unexpected-multiline no-useless-assignment no-useless-constructor no-var prefer-const prefer-rest-params
  prefer-spread preserve-caught-error`;
const strict = `no-deprecated no-dynamic-delete no-empty-object-type no-explicit-any no-extraneous-class
  no-generated-empty-object-type no-invalid-void-type no-misused-promises no-mixed-enums no-namespace
  no-non-null-asserted-nullish-coalescing no-non-null-assertion no-require-imports
  no-unnecessary-boolean-literal-compare no-unnecessary-condition no-unnecessary-template-expression
  no-unnecessary-type-arguments no-unnecessary-type-assertion no-unnecessary-type-constraint
  no-unnecessary-type-conversion no-unnecessary-type-parameters no-unsafe-argument no-unsafe-assignment
  no-unsafe-call no-unsafe-class-instance-assignment no-unsafe-enum-assignment no-unsafe-enum-comparison
  no-unsafe-function-type no-unsafe-member-access no-unsafe-return only-throw-error prefer-literal-enum-member
  prefer-promise-reject-errors prefer-reduce-type-parameter prefer-return-this-type related-getter-setter-pairs
  require-await switch-exhaustiveness-check unified-signatures use-unknown-in-catch-callback-variable`;

export default defineConfig({
  plugins: ['typescript'],
  jsPlugins: ['./scripts/lint/index.ts'],
  categories: { correctness: 'error' },
  rules: {
    ...errors('eslint', recommended),
    ...errors('typescript', strict),
    'outrigger/layers': 'error',
    'outrigger/no-import-cycles': 'error',
    'typescript/ban-ts-comment': ['error', { minimumDescriptionLength: 10 }],
    'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
    'typescript/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    'typescript/restrict-plus-operands': [
      'error',
      {
        allowAny: false,
        allowBoolean: false,
        allowNullish: false,
        allowNumberAndString: false,
        allowRegExp: false,
      },
    ],
    'typescript/restrict-template-expressions': ['error', { allowNumber: true }],
    'typescript/return-await': ['error', 'error-handling-correctness-only'],
    complexity: ['error', 12],
    'max-depth': ['error', 3],
    'max-params': ['error', 4],
  },
  overrides: [
    {
      files: ['src/{shared,extensions,watcher,hosts}/**'],
      excludeFiles: ['src/hosts/aws/**'],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            patterns: [
              { regex: '^(@aws-|@smithy/|aws-)', message: 'Only src/hosts/aws knows AWS.' },
            ],
          },
        ],
      },
    },
    { files: ['test/**'], rules: { 'typescript/explicit-function-return-type': 'off' } },
  ],
});
