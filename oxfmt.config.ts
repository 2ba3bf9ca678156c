import { defineConfig } from 'oxfmt';

export default defineConfig({
  singleQuote: true,
  sortPackageJson: false,
  ignorePatterns: ['api/', 'chart/generated/', '**/chart/templates/'],
});
