// What each layer of the server may import, beside itself and the shared ground. docs/architecture.md says why.
const GROUND = ["base", "embedded"];
const WRITING = ["language", "dialects", "compile"];
const READING = [...WRITING, "project"];
const RUNNING = [...READING, "plan", "execute", "measures", "engines", "catalog", "judge", "history", "python", "run"];
const MAY_IMPORT = {
  base: [],
  "language/syntax": [],
  "language/sql": ["dialects"],
  dialects: ["language/sql/catalog"],
  "language/model": ["language", "dialects"],
  compile: WRITING,
  plan: [...WRITING, "engines/engine"],
  execute: [...WRITING, "plan", "engines/engine"],
  measures: [...WRITING, "plan", "python", "compare", "engines/engine", "judge/types"],
  project: [...WRITING, "measures/index", "measures/definition"],
  compare: ["language/sql", "dialects", "engines"],
  engines: ["language/sql", "dialects"],
  catalog: [...READING, "engines", "history/store", "history/folder-store", "ide/context"],
  judge: ["language/model"],
  history: [...READING, "measures", "judge", "engines/engine"],
  python: ["language/sql/catalog", "engines/engine"],
  run: RUNNING,
  suggest: RUNNING,
  ide: [...READING, "catalog", "measures/rule", "engines/engine"],
};
const PURE = "^server/src/(language|dialects|compile|plan|judge|ide/(?!check/))";

const layers = Object.entries(MAY_IMPORT).map(([layer, allowed]) => ({
  name: `${layer}-imports`,
  severity: "error",
  from: { path: `^server/src/${layer}/` },
  to: { path: "^server/src/", pathNot: `^server/src/(${[layer, ...GROUND, ...allowed].join("|")})[/.]` },
}));

module.exports = {
  forbidden: [
    ...layers,
    { name: "pure-layers-do-no-io", severity: "error", from: { path: PURE }, to: { dependencyTypes: ["core"] } },
    {
      name: "fronts-stay-apart",
      severity: "error",
      from: { path: "^server/src/(lsp|cli|api)", pathNot: "^server/src/cli/commands/lsp" },
      to: { path: "^server/src/(lsp|cli|api)", pathNot: "^server/src/$1" },
    },
    {
      name: "client-knows-only-the-protocol",
      severity: "error",
      from: { path: "^client/" },
      to: { path: "^server/", pathNot: "^server/src/protocol" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only", "dynamic-import"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
