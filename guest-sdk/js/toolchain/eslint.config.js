import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  {
    // Web APIs only, since the sandbox has none of Node's.
    languageOptions: { globals: globals["shared-node-browser"] },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
);
