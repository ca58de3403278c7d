import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { build, type Rolldown } from "tsdown";

const root = join(import.meta.dirname, "../..");

/** Each fence: its file, its text, and what takes its place. Leases still run out, and are still taken over. */
const fences = [
  ["src/store/postgres/format-1.ts", /RAISE 'the lease has run out'[^;]*;/, "NULL;"],
  ["src/engine/loop.ts", "stop.abort(options.lease?.lost.reason)", "{}"],
  ["src/engine/bench.ts", "drive.lease?.holds() === false || drive.signal.aborted", "false"],
  ["src/process/start.ts", "record.lease?.holds() === false", "false"],
] as const;

export interface Built {
  readonly cli: string;
  remove(): Promise<void>;
}

/** Builds under node_modules, where the copy finds its dependencies and cannot be taken for the product. */
export async function buildCommand({ fenced }: { readonly fenced: boolean }): Promise<Built> {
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
      inputOptions: (options) => ({ ...options, plugins: [!fenced && withoutFences(), options.plugins] }),
    });
  } catch (error) {
    await remove();
    throw error;
  }

  return { cli: join(folder, "dist/cli.cjs"), remove };
}

function withoutFences(): Rolldown.Plugin {
  const standing = new Set(fences);

  return {
    name: "without-fences",

    transform(source, id) {
      let code = source;

      for (const fence of fences.filter(([file]) => id === join(root, file))) {
        const rewritten = code.replace(fence[1], fence[2]);
        if (rewritten !== code) standing.delete(fence);
        code = rewritten;
      }

      return code === source ? undefined : code;
    },

    buildEnd() {
      for (const [file, text] of standing)
        this.error(`${file} no longer has the fence ${text}. Update the list.`);
    },
  };
}
