// Runs a card's Python or JavaScript in a sandbox: an interpreter in a child process, with limits on time and
// memory. The code has no network, and no files except those that it is given.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseUnambiguous, stringifyExact, withPlainNumbers } from "../../core/exact-json.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Fallible } from "../../core/result.ts";
import { limits } from "./limits.ts";
import { readWorkFiles, writeMount } from "./mounts.ts";
import { submit } from "./pool.ts";
import type { Runtime } from "./protocol.ts";

export interface CodeOptions {
  readonly runtime: Runtime;
  readonly source: string;
  readonly entrypoint: string;
  readonly args: JsonObject;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export interface SnippetOptions {
  readonly source: string;
  /** Keyed by full path, such as `/inputs/a.txt`. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** Keyed by full path, such as `/work/b.txt`. It is updated only if the snippet succeeds. */
  readonly work: Map<string, Uint8Array>;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

export type SnippetResult = { value: string; value_truncated: boolean; output: string };

/** Executes the source in a fresh interpreter, then calls its entry point. */
export async function runCode(options: CodeOptions): Promise<Fallible<Json>> {
  const { runtime, source, entrypoint, timeoutMs = limits.timeoutMs, signal } = options;
  if (!/^[a-zA-Z_]\w*$/.test(entrypoint)) return { fault: "the entry point is not the name of a function" };

  const args = serializeArguments(options.args);
  if ("fault" in args) return args;

  const answer = await submit(
    runtime,
    { kind: "call", source, entrypoint, args: args.value },
    timeoutMs,
    signal,
  );
  if ("fault" in answer) return answer;

  const value = parseUnambiguous(answer.value.text, Number.POSITIVE_INFINITY);

  return value === undefined
    ? { fault: "the result is not JSON, or has a key twice" }
    : { value: withPlainNumbers(value) };
}

/** Evaluates Python over copies of the files, in a private folder that lasts for this call. */
export async function runSnippet(options: SnippetOptions): Promise<Fallible<SnippetResult>> {
  let folder: string | undefined;

  try {
    folder = await mkdtemp(join(tmpdir(), "proviso-code-"));

    return await evaluateIn(folder, options);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;

    return { fault: `the workspace could not be set up for the code: ${code ?? message}` };
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function evaluateIn(folder: string, options: SnippetOptions): Promise<Fallible<SnippetResult>> {
  const { source, files, work, timeoutMs, signal } = options;
  await writeMount(folder, "inputs", files);
  await writeMount(folder, "work", work);

  const answer = await submit("python", { kind: "snippet", source, folder }, timeoutMs, signal);
  if ("fault" in answer) return answer;

  const left = await readWorkFiles(folder);
  if ("fault" in left) return left;

  work.clear();
  for (const [path, bytes] of left.value) work.set(path, bytes);

  const { text, truncated, output } = answer.value;

  return { value: { value: text, value_truncated: truncated, output } };
}

function serializeArguments(args: JsonObject): Fallible<string> {
  try {
    return { value: stringifyExact(args) };
  } catch {
    return { fault: "the inputs are nested too deeply or are too large" };
  }
}
