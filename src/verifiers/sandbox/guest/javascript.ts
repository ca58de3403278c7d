// Runs a card's JavaScript in QuickJS, inside a sandbox process.

import { randomUUID } from "node:crypto";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  Scope,
} from "quickjs-emscripten-core";
import { mapNumbers, parseExact, withPlainNumbers } from "../../../core/exact-json.ts";
import { toDouble } from "../../../core/exact-number.ts";
import { limits, outOfMemory } from "../limits.ts";
import type { FunctionCallJob, SandboxJob, SandboxReply } from "../protocol.ts";
import { driver } from "./javascript-driver.ts";
import { createCodeFault, createPrinter } from "./output.ts";
import { checkResultSize } from "./result.ts";

declare const WebAssembly: {
  Memory: new (pages: {
    initial: number;
    maximum: number;
  }) => { buffer: ArrayBuffer; grow(pages: number): number };
};

const pages = limits.memoryBytes / 65_536;
const stackBytes = 512 * 1024;

const marker = randomUUID();
const markedInteger = new RegExp(`"${marker}(-?\\d+)"`, "g");

// The limit is on the memory that QuickJS lives in, so no allocation escapes it. It has its full size
// from the start: untouched pages cost nothing, and growth during a promise job breaks the bindings.
const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
const variant = (await import("@jitl/quickjs-wasmfile-release-sync"))
  .default as unknown as QuickJSSyncVariant;
const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));

/** Throws if the engine itself broke, after which this process must run nothing more. */
export function perform(job: SandboxJob): SandboxReply {
  if (job.kind !== "call") return { fault: "snippets are Python" };

  return Scope.withScope((scope) => {
    const runtime = scope.manage(quickjs.newRuntime({ maxStackSizeBytes: stackBytes }));

    return call(scope.manage(runtime.newContext()), scope, job);
  });
}

function call(
  context: QuickJSContext,
  scope: Scope,
  { source, entrypoint, args }: FunctionCallJob,
): SandboxReply {
  const printer = createPrinter();
  const print = scope.manage(context.newFunction("print", (text) => printer.print(context.getString(text))));
  const install = scope.manage(context.evalCode(driver, "driver.js", { type: "global" })).unwrap();
  const markerText = scope.manage(context.newString(marker));
  const drive = scope.manage(context.callFunction(install, context.undefined, print, markerText)).unwrap();

  // Append an export, so that the entry point can be called even if the code does not export it.
  const program = `${source}\n;export const __entry = () => typeof ${entrypoint} === "function" ? ${entrypoint} : null;`;
  const module = scope.manage(context.evalCode(program, "main.js", { type: "module" }));
  if (module.error) return describeThrown(context, module.error);

  const texts = [entrypoint, markBigInts(args)].map((text) => scope.manage(context.newString(text)));
  const called = scope.manage(context.callFunction(drive, context.undefined, module.value, ...texts));
  if (called.error) return describeThrown(context, called.error);

  const jobs = scope.manage(context.runtime.executePendingJobs());
  if (jobs.error) return describeThrown(context, jobs.error);

  const state = context.getPromiseState(called.value);
  if (state.type === "pending")
    return { fault: isMemoryFull() ? outOfMemory : "the code waits for a promise that never settles" };
  if (state.type === "rejected") return describeThrown(context, scope.manage(state.error));

  return checkResultSize(context.getString(scope.manage(state.value)).replace(markedInteger, "$1"));
}

/** Marks each integer that a double would change, for the driver to make a BigInt of it. */
function markBigInts(args: string): string {
  if (!/\d{16}/.test(args)) return args;

  return JSON.stringify(
    mapNumbers(withPlainNumbers(parseExact(args)), (number) => {
      const [integer] = /^-?\d+(?=(\.0+)?$)/.exec(number.digits) ?? [];
      return integer ? marker + integer : toDouble(number);
    }),
  );
}

function describeThrown(context: QuickJSContext, handle: QuickJSHandle): SandboxReply {
  const thrown: unknown = context.dump(handle);
  const { name, message, stack } = Object(thrown) as Record<string, unknown>;
  const line = /main\.js:(\d+)/.exec(String(stack))?.[1];

  // With no room left even for an error, QuickJS throws null.
  if (message === "out of memory" || (!thrown && isMemoryFull())) return { fault: outOfMemory };
  if (typeof message !== "string")
    return createCodeFault(
      `the code threw ${typeof thrown === "object" ? JSON.stringify(thrown) : String(thrown)}`,
    );

  return createCodeFault(
    name ? `${name}: ${message}` : message,
    line === undefined ? undefined : Number(line),
  );
}

function isMemoryFull(): boolean {
  return process.memoryUsage.rss() > limits.memoryBytes;
}
