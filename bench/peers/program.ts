import { join } from "node:path";

export type Tool = "proviso" | "langgraph" | "dbos" | "bare-postgres" | "bare-sqlite";

/** What a program prints as it ends. */
export interface Report {
  readonly ms: number;
  readonly status: string;
  readonly calls: number;
}

/** The command that runs a workflow of `count` steps in `tool`: on PostgreSQL at `url`, or else on SQLite. */
export function commandOf(tool: Tool, mode: "time" | "crash" | "resume", count: number, url = ""): string[] {
  return [process.execPath, join(import.meta.dirname, "programs", `${tool}.js`), mode, `${count}`, url];
}
