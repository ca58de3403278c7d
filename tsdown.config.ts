import { join } from "node:path";
import { defineConfig } from "tsdown";
import { startInCommonJs } from "./scripts/common-js.ts";

/**
 * Node pays for each file that it loads, and little for code that never runs. So each of these
 * modules shares one chunk with all that it imports statically. Whatever lies behind an `import()`
 * stays out, however much is added there. A module goes to the first chunk that reaches it,
 * so what a plain `run` shares with `verify` must be listed before `cards`.
 */
const chunks = {
  // What `verify` shares with `authorize`, so that it need not load the store and the gates.
  base: [
    "big.js/big",
    "cli/invocation",
    "cli/failure",
    "cli/hangup",
    "cli/render/marks",
    "core/(digest|duration|exact-json|grouped|json|json-depth|pattern|within|words)",
    "project/locate",
    "workflow/limits",
  ],
  authorize: ["cli/shortcut", "project/workspace", "project/queries/authorize"],
  layout: ["cli/progress/footer", "cli/render/(table|units)"],
  guard: ["cli/hooks"],
  status: ["project/queries/status", "cli/render/status"],
  commands: ["cli/program"],
  shapes: ["workflow/yaml-source", "workflow/schema-issues", "workflow/nearest", "zod/v4/(?!mini).*/[a-z-]+"],
  cards: ["verifiers/card/load", "verifiers/card/link"],
  verify: ["cli/verify-shortcut", "cli/verify-rows", "verifiers/tables/json-lines"],
  csv: ["verifiers/tables/csv"],
  patterns: ["re2js/build/index"],
};

/**
 * With their licences: libraries that everyday commands need, whose many files take longer to load than
 * to run, and the stdio part of the MCP SDK, whose whole package would install a web framework.
 */
const inlined = {
  "@exodus/bytes": "LICENSE",
  "@modelcontextprotocol/sdk": "LICENSE",
  "ajv-formats": "LICENSE",
  "big.js": "LICENCE.md",
  "balanced-match": "LICENSE.md",
  "brace-expansion": "LICENSE",
  "lru-cache": "LICENSE.md",
  "p-limit": "license",
  semver: "LICENSE",
  stemmer: "license",
  "yocto-queue": "license",
  commander: "LICENSE",
  "fast-string-truncated-width": "license",
  "fast-string-width": "license",
  "lossless-json": "LICENSE.md",
  papaparse: "LICENSE",
  re2js: "LICENSE",
  "safe-stable-stringify": "LICENSE",
  yaml: "LICENSE",
  zod: "LICENSE",
  "zod-to-json-schema": "LICENSE",
};

/** Packages that offer CommonJS too. A chunk that imports any other stays an ES module. */
const requirable = [
  "@hono/node-server",
  "@hono/node-server/utils/response",
  "ajv",
  "croner",
  "diff",
  "eventsource-parser",
  "hono",
  "pino",
  "saxes",
  "yauzl",
];

const groups = Object.entries(chunks).map(([name, modules]) => ({
  name,
  test: new RegExp(`/(src|node_modules)/(${modules.join("|")})\\.m?[jt]s$`),
}));

export default defineConfig({
  entry: {
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    checker: "src/service/checker/main.ts",
    hasher: "src/subjects/hasher.ts",
    keeper: "src/process/keeper-main.ts",
    sandbox: "src/verifiers/sandbox/guest/main.ts",
    "document-reader": "src/documents/reader/main.ts",
  },
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: true,
  plugins: [startInCommonJs("cli", requirable)],
  // The same parser as ES modules, from which the parts that are never used can be dropped.
  alias: { yaml: join(import.meta.dirname, "node_modules/yaml/browser/index.js") },
  deps: {
    alwaysBundle: [...Object.keys(inlined), /^(@exodus\/bytes|semver|zod)\//],
    onlyBundle: Object.keys(inlined),
  },
  copy: Object.entries(inlined).map(([name, licence]) => ({
    from: `node_modules/${name}/${licence}`,
    rename: `LICENSE.${name.replace("/", "-")}`,
  })),
  // An `import()` of a module that the lists above have put in the same chunk is just what is wanted.
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
  outputOptions: { codeSplitting: { groups }, comments: { legal: true, annotation: true, jsdoc: false } },
});
