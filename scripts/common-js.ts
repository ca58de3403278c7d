import { Rolldown } from "tsdown";

type Chunk = Rolldown.OutputChunk;

// Less text is read sooner. Functions keep their names, for stack traces.
const minify = { compress: false, mangle: { toplevel: true, keepNames: true } };

/**
 * Starting Node's loader of ES modules costs a quarter as much as starting Node. So an entry is also
 * written as CommonJS, and the named chunks become CommonJS. A stub under each chunk's old name hands
 * its exports to the ES modules, so that all of them share one copy of each class.
 */
export function startInCommonJs(entryName: string, chunkNames: readonly string[]): Rolldown.Plugin {
  return {
    name: "start-in-common-js",

    async generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const entry = chunks.find(({ fileName }) => fileName === `${entryName}.js`);
      // The declarations are a bundle of their own.
      if (!entry) return;

      const moved = chunks.filter((chunk) => chunkNames.includes(chunk.name) && !chunk.isDynamicEntry);
      const isMoved = (file: string): boolean => moved.some(({ fileName }) => fileName === file);
      const forwarders = chunks.filter(
        ({ moduleIds, imports }) => !moduleIds.length && imports.every(isMoved),
      );

      const stray = [entry, ...moved]
        .flatMap(({ imports }) => imports)
        .find((file) => bundle[file] && !isMoved(file));
      if (stray) this.error(`CommonJS cannot require ${stray}. Import it lazily, or list its chunk too.`);

      for (const { fileName, code } of await asCommonJs([entry, ...moved], forwarders)) {
        this.emitFile({ type: "asset", fileName, source: code });
      }
      for (const chunk of moved) chunk.code = stubOf(chunk);
    },
  };
}

/** An `import()` of one of the `forwarders` becomes a `require`. Any other still loads an ES module. */
async function asCommonJs(wanted: readonly Chunk[], forwarders: readonly Chunk[]): Promise<Chunk[]> {
  const sources = new Map([...wanted, ...forwarders].map(({ fileName, code }) => [`./${fileName}`, code]));

  const { output } = await Rolldown.build({
    input: Object.fromEntries(wanted.map((chunk) => [stemOf(chunk), `./${chunk.fileName}`])),
    platform: "node",
    write: false,
    checks: { pluginTimings: false },
    output: {
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name].cjs",
      strict: true,
      minify,
    },
    plugins: [
      {
        name: "built-chunks",
        resolveId: (id) => ({ id, external: !sources.has(id) }),
        load: (id) => sources.get(id),
      },
    ],
  });

  return output.filter((file) => file.type === "chunk");
}

/** An export may be named like a keyword, so each goes through a variable with a prefix. */
function stubOf(chunk: Chunk): string {
  return [
    'import { createRequire } from "node:module";',
    `const chunk = createRequire(import.meta.url)("./${stemOf(chunk)}.cjs");`,
    `const { ${chunk.exports.map((name) => `${name}: _${name}`).join(", ")} } = chunk;`,
    `export { ${chunk.exports.map((name) => `_${name} as ${name}`).join(", ")} };\n`,
  ].join("\n");
}

function stemOf({ fileName }: Chunk): string {
  return fileName.replace(/\.js$/, "");
}
