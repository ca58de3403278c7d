import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { build, type Rolldown } from "tsdown";

const root = join(import.meta.dirname, "../..");

/** A change to the source: its file, its text, and what takes its place. */
export type Mutation = readonly [file: string, text: string | RegExp, replacement: string];

/** Leases still run out, and are still taken over. */
export const withoutFences: readonly Mutation[] = [
  ["src/store/postgres/format-1.ts", /RAISE 'the lease has run out'[^;]*;/, "NULL;"],
  ["src/engine/loop.ts", "stop.abort(options.lease?.lost.reason)", "{}"],
  ["src/engine/action-context.ts", "ctx.lease?.holds() === false || ctx.signal.aborted", "false"],
  ["src/process/start.ts", "record.lease?.holds() === false", "false"],
];

export interface Built {
  readonly cli: string;
  remove(): Promise<void>;
}

/** Builds under node_modules, where the copy finds its dependencies and cannot be taken for the product. */
export async function buildCommand(mutations: readonly Mutation[]): Promise<Built> {
  const cache = join(root, "node_modules/.cache");
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, "proviso-chaos-"));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });

  try {
    await copyFile(join(root, "package.json"), join(folder, "package.json"));
    await build({
      cwd: root,
      outDir: join(folder, "dist"),
      dts: false,
      logLevel: "error",
      inputOptions: (options) => ({ ...options, plugins: [mutating(mutations), options.plugins] }),
    });
  } catch (error) {
    await remove();
    throw error;
  }

  return { cli: join(folder, "dist/cli.cjs"), remove };
}

function mutating(mutations: readonly Mutation[]): Rolldown.Plugin {
  const standing = new Set(mutations);

  return {
    name: "mutations",

    transform(source, id) {
      let code = source;

      for (const mutation of mutations.filter(([file]) => id === join(root, file))) {
        const rewritten = code.replace(mutation[1], mutation[2]);
        if (rewritten !== code) standing.delete(mutation);
        code = rewritten;
      }

      return code === source ? undefined : code;
    },

    buildEnd() {
      for (const [file, text] of standing) this.error(`${file} no longer has ${text}. Update the list.`);
    },
  };
}
