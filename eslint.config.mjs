import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'native', '.tools', '**/target'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, Bun: 'readonly' } }, rules: { 'no-control-regex': 'off' } },
  { files: ['crates/render/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.ts', '**/*.mts'], extends: [ts.configs.strict] },
  {
    files: ['js/**'],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/prefer-promise-reject-errors': 'off' },
  },
);
