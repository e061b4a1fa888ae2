import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';

// A library may import only those before it, so there can be no cycle.
const LAYERS = [
  'core',
  'outbound',
  'config',
  'telemetry',
  'database',
  'platform',
  'llm',
  'auth',
  'runs',
  'files',
  'provenance',
  'memory',
  'knowledge',
  'tools',
  'sessions',
  'automation',
  'agent',
  'engine',
  'evals',
];

const throughIndex = {
  regex: `(^#\\w+/)|(\\.\\./(libs/)?(${LAYERS.join('|')})/src/)`,
  message: 'Import a library by its alias, such as #runs.',
};
const layerRules = LAYERS.map((name, index) => ({
  files: [`libs/${name}/src/**/*.ts`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          throughIndex,
          { regex: '/apps/', message: 'A library never imports an app.' },
          {
            regex: `^#(${LAYERS.slice(index).join('|')})$`,
            message: 'This would allow a cycle. See LAYERS in eslint.config.js.',
          },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', '.cache', '.data', 'coverage'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['apps/api/src/reference/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['apps/*/src/**/*.{ts,tsx}', 'libs/*/src/**/*.ts', 'examples/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-restricted-imports': ['error', { patterns: [throughIndex] }],
    },
  },
  // Node's servers take an async listener, which keeps a guide's receiver short.
  { files: ['examples/guides/*.ts'], rules: { '@typescript-eslint/no-misused-promises': 'off' } },
  layerRules,
  {
    files: ['libs/agent/src/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^#(?!(core|llm|runs|tools|files|auth)$)',
              message: 'The loop knows no store, queue or setting. Give it what it needs in its brief, or as a hook.',
            },
          ],
        },
      ],
    },
  },
  {
    files: ['libs/client/src/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(?!\\./|eventsource-parser$)',
              allowTypeImports: true,
              message: 'The client runs in browsers, so it takes only types from the server and from Node.',
            },
          ],
        },
      ],
    },
  },
  // Its other rules are for React's compiler, which the widget's Preact does not have.
  { files: ['apps/console/src/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['apps/{console,widget}/src/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^#|/libs/|/(api|cli|worker)/src/', message: 'A page uses only the public API.' }] },
      ],
    },
  },
  // Tests read JSON from the product, and assert on it rather than type it.
  { files: ['test/**', 'libs/*/test/**', '**/*.spec.ts'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
