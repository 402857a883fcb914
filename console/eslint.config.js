import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...[...typescript.configs.strictTypeChecked, hooks.configs["recommended-latest"]].map(
    (config) => ({ ...config, files: ["src/**/*.{ts,tsx}"] }),
  ),
  {
    files: ["src/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["test/*.js"],
    languageOptions: {
      globals: Object.fromEntries(["console", "process"].map((name) => [name, "readonly"])),
    },
  },
];
