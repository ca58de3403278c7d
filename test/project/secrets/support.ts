import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "../../support/project.ts";

export const token = `ghp_${"hunter2x".repeat(5).slice(0, 36)}`;

export function reviewOf(binds: string | string[], more: object = {}): object {
  return { name: "w", ...more, steps: [{ id: "review", gate: { binds } }] };
}

/** The files in `.proviso` that hold the text, free pages and the WAL included. */
export function filesHolding(project: Scratch, text: string): string[] {
  return readdirSync(project.path(".proviso"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
}

export async function commitAll(project: Scratch): Promise<void> {
  await project.exec(["sh", "-c", "git init -q && git add . && git commit -qm change"]);
}
