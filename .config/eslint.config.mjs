import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";
import { existsSync, readdirSync } from "node:fs";

const SOURCES = `${import.meta.dirname}/../server/src`;
const engines = readdirSync(`${SOURCES}/engines`).filter((name) => existsSync(`${SOURCES}/dialects/${name}.ts`));
const ENGINE = `/${[...engines, "mariadb"].join("|")}/i`;
const NAMING_AN_ENGINE = [
  `:matches(Identifier, PrivateIdentifier)[name=${ENGINE}]`,
  `Literal[raw=${ENGINE}]`,
  `TemplateElement[value.raw=${ENGINE}]`,
];

export default typescript.config(
  { ignores: ["dist", ".cache", "**/.venv"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.mocha } }, rules: { eqeqeq: "error" } },
  {
    files: ["client/src/**/*.ts", "server/src/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/await-thenable": "error",
    },
  },
  {
    files: ["client/src/**/*.ts", "server/src/**/*.ts"],
    ignores: ["server/src/{dialects,engines}/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: NAMING_AN_ENGINE.join(", "),
          message: "Only dialects/ and engines/ name an engine. Ask its descriptor.",
        },
      ],
    },
  },
);
