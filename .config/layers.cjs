// What each layer of the server may import, beside itself and the shared ground. docs/architecture.md says why.
const GROUND = ["text", "time", "limits", "assets", "embedded"];
const CORE = ["syntax", "sql", "dialects", "model"];
const RUNNING = [...CORE, "compile", "plan", "measures", "engines", "judge", "history", "python", "project", "run"];
const MAY_IMPORT = {
  text: [],
  time: [],
  syntax: [],
  sql: [],
  dialects: ["sql"],
  model: CORE,
  compile: CORE,
  plan: [...CORE, "compile", "engines/engine"],
  measures: [...CORE, "compile", "plan", "python", "compare", "engines/engine", "judge/types"],
  compare: ["sql", "dialects", "engines"],
  engines: ["sql", "dialects"],
  judge: ["model"],
  history: ["sql/catalog", "judge/types", "engines/engine"],
  python: ["sql/catalog", "engines/engine"],
  project: CORE,
  run: RUNNING,
  suggest: RUNNING,
  ide: [...CORE, "compile", "engines/engine"],
  check: [...RUNNING, "ide"],
};
const PURE = "^server/src/(text|time|syntax|sql|dialects|model|compile|plan|judge|ide)/";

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
