// The tests start the command thousands of times, and a third of each start is V8 compiling the same text.
// Run in the built folder, this compiles each CommonJS chunk once. Preloaded, it loads them from that.
const fs = require("node:fs");
const Module = require("node:module");
const { join } = require("node:path");
const { Script } = require("node:vm");

/** Cached code cannot `import()`, so it is handed this file's, which resolves from the same folder. */
function compile(filename, cachedData) {
  const text = fs
    .readFileSync(filename, "utf8")
    .replace(/^#!.*/, "")
    .replace(/\bimport\((?=["`])/g, "__import(");

  return new Script(`(function (exports, require, module, __filename, __dirname, __import) {${text}\n})`, {
    filename,
    cachedData,
  });
}

function fill() {
  const { setFlagsFromString } = require("node:v8");
  const files = fs.readdirSync(__dirname).filter((name) => name.endsWith(".cjs"));

  // Every function is compiled, but a cache is only accepted under the flags that it was written with.
  setFlagsFromString("--no-lazy");
  const scripts = files.map((name) => [name, compile(join(__dirname, name))]);
  setFlagsFromString("--lazy");

  for (const [name, script] of scripts)
    fs.writeFileSync(join(__dirname, `${name}.v8`), script.createCachedData());
}

function use() {
  const load = Module._extensions[".js"];

  Module._extensions[".cjs"] = (module, filename) => {
    if (module.path !== __dirname) return load(module, filename);

    const { exports } = module;
    const run = compile(filename, fs.readFileSync(`${filename}.v8`)).runInThisContext();
    run.call(
      exports,
      exports,
      Module.createRequire(filename),
      module,
      filename,
      __dirname,
      (id) => import(id),
    );
  };
}

/** After one `fetch`, V8 spends a tenth of a second on optimizing its HTTP parser. A flag at the start would void Node's own cache. */
function leaveFetchUnoptimized() {
  require("node:diagnostics_channel").subscribe("undici:client:beforeConnect", () =>
    require("node:v8").setFlagsFromString("--liftoff-only"),
  );
}

if (require.main === module) fill();
else {
  use();
  leaveFetchUnoptimized();
}
