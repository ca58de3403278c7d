// Imports point down the layers, never up. Imports of types count too.
const doors = ["cli/", "server/", "mcp/", "index\\.ts$"];
const useCases = ["project/", "service/", "hooks/"];
const engine = ["engine/", "actions/"];
const capabilities = [
  "subjects/",
  "git/",
  "documents/",
  "verifiers/",
  "context/",
  "agents/",
  "proofs/",
  "store/",
  "process/",
];
const pure = [
  "rules/",
  "gates/",
  "signatures/",
  "yaml/",
  "journal/",
  "workflow/",
  "budgets/",
  "routing/",
  "core/",
];

const within = (...layers) => `^src/(${layers.flat().join("|")})`;

/** A rule that lets `from` import, of all that is in src/, only the layers given. */
function only(name, from, ...layers) {
  return { name, severity: "error", from, to: { path: "^src/", pathNot: within(...layers) } };
}

module.exports = {
  forbidden: [
    only(
      "doors-call-only-project",
      { path: within(doors), pathNot: "^src/index\\.ts$" },
      doors,
      useCases,
      "core/",
    ),
    only("library-exports-project-and-gates", { path: "^src/index\\.ts$" }, useCases, "core/", "gates/"),
    only("project-imports-no-door", { path: within(useCases) }, useCases, engine, capabilities, pure),
    only("engine-imports-downward", { path: within(engine) }, engine, capabilities, pure),
    only("capabilities-import-no-engine", { path: within(capabilities) }, capabilities, pure),
    only("pure-imports-only-pure", { path: within(pure) }, pure),
    {
      name: "pure-does-no-io",
      severity: "error",
      from: { path: within(pure) },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|path/posix|buffer|util)$" },
    },
    {
      name: "pure-uses-pure-packages",
      severity: "error",
      from: { path: within(pure) },
      to: {
        path: "node_modules/",
        pathNot: "node_modules/(zod|yaml|lossless-json|safe-stable-stringify|big\\.js|re2js|p-limit)/",
      },
    },
    {
      name: "web-imports-no-rules",
      severity: "error",
      from: { path: "^web/" },
      to: { path: "^src/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "every-file-has-a-layer",
      severity: "error",
      from: {},
      module: {
        path: "^src/",
        pathNot: within(doors, useCases, engine, capabilities, pure),
        numberOfDependentsLessThan: 100,
      },
    },
    {
      name: "no-run-time-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    { name: "every-import-resolves", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    exclude: "\\.test\\.ts$",
    doNotFollow: "node_modules",
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
