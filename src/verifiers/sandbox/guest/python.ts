// Runs a card's Python in Monty, inside a sandbox process.

import { join } from "node:path";
import { Monty, MontyError, MontyRuntimeError, MountDir, type RunOptions } from "@pydantic/monty";
import { LRUCache } from "lru-cache";
import { limits, outOfMemory } from "../limits.ts";
import type { FunctionCallJob, SandboxJob, SandboxReply, SnippetJob } from "../protocol.ts";
import { createCodeFault, createPrinter, type Printer } from "./output.ts";
import { moduloPrelude, rewriteModulo } from "./python-modulo.ts";
import { orderingPrelude, rewriteOrderings } from "./python-orderings.ts";
import { rewriteExpressions } from "./python-tokens.ts";
import { formatRepr } from "./repr.ts";
import { checkResultSize } from "./result.ts";

const prelude = orderingPrelude + moduloPrelude;
const preludeLines = prelude.split("\n").length - 1;

/** A `Monty` holds only bytecode: each run gets a heap of its own. */
const compiled = new LRUCache<string, Monty>({ max: 16 });

export function perform(job: SandboxJob): SandboxReply {
  try {
    return job.kind === "call" ? call(job) : evaluate(job);
  } catch (error) {
    return describeError(error as Error, job);
  }
}

/**
 * The result is serialized in Python, because Monty would silently convert a cycle or a range to a string.
 */
function call({ source, entrypoint, args }: FunctionCallJob): SandboxReply {
  const program = [
    source,
    "import json as __json",
    `__result = ${entrypoint}(**__json.loads(__args))`,
    "__json.dumps(__result, allow_nan=False, ensure_ascii=False, separators=(',', ':'))",
  ].join("\n");

  const monty = compiled.get(program) ?? compile(program, ["__args"]);
  compiled.set(program, monty);

  return checkResultSize(
    String(monty.run({ ...buildRunOptions(createPrinter()), inputs: { __args: args } })),
  );
}

function evaluate({ source, folder }: SnippetJob): SandboxReply {
  const printer = createPrinter();
  const mount = [
    new MountDir("/inputs", join(folder, "inputs"), { mode: "read-only" }),
    new MountDir("/work", join(folder, "work"), { mode: "read-write", writeBytesLimit: limits.workBytes }),
  ];
  const value: unknown = compile(source).run({ ...buildRunOptions(printer), mount, externalFunctions: {} });

  return { value: { ...formatRepr(value), output: printer.output() } };
}

function compile(program: string, inputs: string[] = []): Monty {
  const correct = (source: string): string => rewriteOrderings(rewriteModulo(source));

  return new Monty(prelude + rewriteExpressions(program.replace(/^\uFEFF/, ""), correct), { inputs });
}

function buildRunOptions(printer: Printer): RunOptions {
  return {
    limits: { maxMemory: limits.memoryBytes },
    printCallback: (_stream: string, text: string) => printer.print(text),
  };
}

function describeError(error: Error, job: SandboxJob): SandboxReply {
  const line = findErrorLine(error);
  const pastSource = (line ?? 0) - job.source.split(/\r\n?|\n/).length;

  if (error.message.startsWith("MemoryError: memory limit"))
    return createCodeFault(outOfMemory, pastSource > 0 ? undefined : line);
  if (error.message.startsWith("NotImplementedError: OS function")) {
    return { fault: "the code has no files, network, environment or clock: pass what it needs as an input" };
  }

  if (job.kind === "snippet" || pastSource <= 0) return createCodeFault(error.message, line);
  if (!(error instanceof MontyRuntimeError))
    return createCodeFault(`${error.message}, at the end of the code`);

  const stage = pastSource === 3 ? "the result is not JSON" : `${job.entrypoint} could not be called`;

  return createCodeFault(`${stage}: ${error.message}`);
}

/** A syntax error has a line only in its printed traceback, a format that its declared type leaves out. */
function findErrorLine(error: Error): number | undefined {
  if (error instanceof MontyRuntimeError) {
    const frame = error.traceback().findLast(({ line }) => line > preludeLines);

    return frame && frame.line - preludeLines;
  }
  if (!(error instanceof MontyError)) return undefined;

  const line = /, line (\d+)/.exec(error.display("traceback" as "msg"))?.[1];

  return line === undefined ? undefined : Number(line) - preludeLines;
}
