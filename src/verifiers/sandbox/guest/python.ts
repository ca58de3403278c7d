import { join } from "node:path";
import { Monty, MontyError, MontyRuntimeError, MountDir, type RunOptions } from "@pydantic/monty";
import { LRUCache } from "lru-cache";
import { limits, outOfMemory } from "../limits.ts";
import type { Call, Job, Result, Snippet } from "../protocol.ts";
import { codeFault, createPrinter, type Printer } from "./output.ts";
import { moduloPrelude, withFlooredModulo } from "./python-modulo.ts";
import { orderingPrelude, withCheckedOrderings } from "./python-orderings.ts";
import { rewriteExpressions } from "./python-tokens.ts";
import { reprOf } from "./repr.ts";
import { resultOf } from "./result.ts";

const prelude = orderingPrelude + moduloPrelude;
const preludeLines = prelude.split("\n").length - 1;

/** A `Monty` holds only bytecode: each run gets a heap of its own. */
const compiled = new LRUCache<string, Monty>({ max: 16 });

export function perform(job: Job): Result {
  try {
    return job.kind === "call" ? call(job) : evaluate(job);
  } catch (error) {
    return faultOf(error as Error, job);
  }
}

/** Python writes the JSON itself, because Monty hands over a cycle or a range as an innocent string. */
function call({ source, entrypoint, args }: Call): Result {
  const program = [
    source,
    "import json as __json",
    `__result = ${entrypoint}(**__json.loads(__args))`,
    "__json.dumps(__result, allow_nan=False, ensure_ascii=False, separators=(',', ':'))",
  ].join("\n");

  const monty = compiled.get(program) ?? compile(program, ["__args"]);
  compiled.set(program, monty);

  return resultOf(String(monty.run({ ...optionsWith(createPrinter()), inputs: { __args: args } })));
}

function evaluate({ source, folder }: Snippet): Result {
  const printer = createPrinter();
  const mount = [
    new MountDir("/inputs", join(folder, "inputs"), { mode: "read-only" }),
    new MountDir("/work", join(folder, "work"), { mode: "read-write", writeBytesLimit: limits.workBytes }),
  ];
  const value: unknown = compile(source).run({ ...optionsWith(printer), mount, externalFunctions: {} });

  return { value: { ...reprOf(value), output: printer.output() } };
}

function compile(program: string, inputs: string[] = []): Monty {
  const correct = (source: string): string => withCheckedOrderings(withFlooredModulo(source));

  return new Monty(prelude + rewriteExpressions(program.replace(/^\uFEFF/, ""), correct), { inputs });
}

function optionsWith(printer: Printer): RunOptions {
  return {
    limits: { maxMemory: limits.memoryBytes },
    printCallback: (_stream: string, text: string) => printer.print(text),
  };
}

function faultOf(error: Error, job: Job): Result {
  const line = lineOf(error);
  const pastSource = (line ?? 0) - job.source.split(/\r\n?|\n/).length;

  if (error.message.startsWith("MemoryError: memory limit"))
    return codeFault(outOfMemory, pastSource > 0 ? undefined : line);
  if (error.message.startsWith("NotImplementedError: OS function")) {
    return { fault: "the code has no files, network, environment or clock: pass what it needs as an input" };
  }

  if (job.kind === "snippet" || pastSource <= 0) return codeFault(error.message, line);
  if (!(error instanceof MontyRuntimeError)) return codeFault(`${error.message}, at the end of the code`);

  const stage = pastSource === 3 ? "the result is not JSON" : `${job.entrypoint} could not be called`;

  return codeFault(`${stage}: ${error.message}`);
}

/** A syntax error has a line only in its printed traceback, a format that its declared type leaves out. */
function lineOf(error: Error): number | undefined {
  if (error instanceof MontyRuntimeError) {
    const frame = error.traceback().findLast(({ line }) => line > preludeLines);

    return frame && frame.line - preludeLines;
  }
  if (!(error instanceof MontyError)) return undefined;

  const line = /, line (\d+)/.exec(error.display("traceback" as "msg"))?.[1];

  return line === undefined ? undefined : Number(line) - preludeLines;
}
