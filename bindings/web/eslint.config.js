import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "target", "tests/typed.ts"] },
  js.configs.recommended,
  // TypeScript knows the globals of browsers and of Node.
  { rules: { "no-undef": "off" } },
  {
    files: ["lib/*.ts", "page/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
