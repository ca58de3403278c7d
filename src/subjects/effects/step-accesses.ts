// Lists what a step's commands do to files, including what package managers and builds do implicitly.

import { basename, dirname } from "node:path";
import { type FileAccess, listAccesses, resolveAccesses, toAccesses } from "../../gates/guard/accesses.ts";
import { parsePackageCall } from "../../gates/guard/package-scripts.ts";
import { listStrings } from "../../workflow/document.ts";
import type { PackageManifest, StepShellCommand } from "./step-commands.ts";

/** A build writes files that its command does not name. */
export type StepAccess = FileAccess | { readonly kind: "build" };

const buildWord = /(^|[\W_])(build|bundle|compile|generate)($|[\W_])/;
const builders = /^(tsc|tsup|tsdown|esbuild|webpack|rollup|parcel|make|hugo|mvn|gradlew?)$/;
const buildTools = /^(astro|cargo|dotnet|go|jekyll|mkdocs|next|ng|nuxt|poetry|uv|vite)$/;

/** Programs that copy, pack or upload what they read. A script's other reads are often of its own logs and state. */
const shippers =
  /^(cp|mv|install|rsync|scp|tar|zip|rclone|aws|az|gcloud|gsutil|gh|docker|podman|helm|kubectl|firebase|netlify|vercel|wrangler|twine)$/;

/** Whether the command ships the files that it reads. */
export function isShipping({ program, manifest }: StepShellCommand): boolean {
  return manifest !== undefined || shippers.test(program);
}

/** What a step's commands do to files, in order. `counts` picks the reads that are wanted. */
export function listStepAccesses(
  commands: readonly StepShellCommand[],
  counts: (command: StepShellCommand, access: FileAccess) => boolean = () => true,
): StepAccess[] {
  const accesses = commands.flatMap((command): StepAccess[] => {
    const own = command.manifest ? listPackageAccesses(command, command.manifest) : listAccesses(command);

    const kept = own.filter((one) => !/^(run|read|stage)$/.test(one.kind) || counts(command, one));

    return isBuild(command, own) ? [...kept, { kind: "build" }] : kept;
  });

  return [...accesses, ...commands.flatMap((command) => listLoopChanges(command, accesses))];
}

/** Goes by the name of the program, of the script that it runs, or of a subcommand such as `vite build`. */
function isBuild({ program, args, manifest }: StepShellCommand, accesses: readonly FileAccess[]): boolean {
  const scripts = accesses.flatMap(({ kind, path }) => (kind === "run" ? basename(path) : []));
  const subcommand = buildTools.test(program) ? args.slice(0, 1) : [];
  const names = manifest ? args : [program, ...scripts, ...subcommand];

  return builders.test(program) || names.some((name) => buildWord.test(name));
}

/** `for f in *.log; do rm "$f"; done` changes what it lists. */
function listLoopChanges(command: StepShellCommand, accesses: readonly StepAccess[]): FileAccess[] {
  const [name] = command.args;
  const isChanged = (one: StepAccess): boolean =>
    (one.kind === "remove" || one.kind === "change" || one.kind === "write") &&
    [`/$${name}`, `/\${${name}}`].some((end) => one.path.endsWith(end));
  if (command.program !== "for" || !accesses.some(isChanged)) return [];

  return listAccesses(command).map(({ path }) => ({ kind: "change", path }));
}

function listPackageAccesses(command: StepShellCommand, manifest: PackageManifest): FileAccess[] {
  const { verb, main = "", args = [] } = parsePackageCall(command) ?? {};
  const { scripts } = manifest.content;
  const isScript = listStrings(scripts, []).some(({ at }) => at[0] === main);
  // yarn, pnpm and bun run a program or a file where there is no script of that name.
  const isProgram = verb === "run" && !isScript && command.program !== "npm";
  const operands = isProgram
    ? [...(/[./]/.test(main) ? [main] : []), ...args]
    : verb === "publish"
      ? args
      : [];

  const inPackage = [
    ...toAccesses("change", verb === "version" ? ["package.json", "package-lock.json"] : []),
    ...(verb === "pack" || (verb === "publish" && !args.some(isPackagePath))
      ? listPackedFiles(manifest)
      : []),
    ...toAccesses("change", verb === "pack" ? ["*.tgz"] : []),
  ];

  return [
    ...toAccesses("run", [manifest.path]),
    ...listAccesses({ ...command, args: operands }),
    ...resolveAccesses(inPackage, dirname(manifest.path)),
  ];
}

function isPackagePath(word: string): boolean {
  return word !== "." && !word.startsWith("-");
}

function listPackedFiles({ content: { files, main, bin, exports } }: PackageManifest): FileAccess[] {
  const named = listStrings([files ?? null, main ?? null, bin ?? null, exports ?? null], []).map(
    ({ text }) => text,
  );

  return [
    ...toAccesses(
      "read",
      named.filter((path) => !path.startsWith("!")).map((path) => path.replace(/^\//, "")),
    ),
    ...toAccesses("stage", files === undefined ? ["."] : []),
  ];
}
