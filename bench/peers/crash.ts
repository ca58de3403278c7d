import { deepStrictEqual, strictEqual } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createDatabase, startPostgres } from "../../scripts/services/postgres.ts";
import { env, execute, scratch } from "../scratch.ts";
import { commandOf, type Report, type Tool } from "./program.ts";
import type { Result } from "./result.ts";

const count = 3;

/** The peers promise to run a step at least once, so their counts are only shown. proviso's are demanded. */
export async function crash(): Promise<Result[]> {
  const server = await startPostgres();
  const unrepeated = { effects: [1, 1, 0], status: "uncertain" };

  try {
    deepStrictEqual(killAndResume("proviso"), unrepeated);
    deepStrictEqual(killAndResume("proviso", await createDatabase(server.url)), unrepeated);
    killAndResume("langgraph");
    killAndResume("dbos", await createDatabase(server.url));

    return [];
  } finally {
    await server.remove();
  }
}

/** Kills the tool after its middle step has had its effect and before it returns. Counts each step's effects. */
function killAndResume(tool: Tool, url?: string): { effects: number[]; status: string } {
  const dir = scratch();
  const written = (): number[] => readFileSync(join(dir, "effects"), "utf8").trim().split("\n").map(Number);

  const [node = "", ...args] = commandOf(tool, "crash", count, url);
  const { signal, stderr } = spawnSync(node, args, { cwd: dir, env, encoding: "utf8" });
  strictEqual(signal, "SIGKILL", `${tool} ended before it was killed:\n${stderr}`);
  deepStrictEqual(written(), [0, 1]);

  const { status }: Report = JSON.parse(execute(dir, commandOf(tool, "resume", count, url)).stdout);
  const effects = Array.from({ length: count }, (_, step) => written().filter((n) => n === step).length);

  const where = `${tool} on ${url ? "PostgreSQL" : "SQLite"}`;
  console.log(`${where.padEnd(30)}  effects of each step: ${effects.join(", ")}  then ${status}`);

  return { effects, status };
}
