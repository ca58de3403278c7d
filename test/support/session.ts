import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import type * as Proviso from "../../src/index.ts";
import { test as base, type Files, library, type Scratch } from "./project.ts";

export const proviso: typeof Proviso = await import(pathToFileURL(library).href);

/** A scratch project, and the built library opened on it by `human:tester`. */
export interface Session {
  files: Scratch;
  project: Proviso.Project;
  /** What the steps have appended to the file `trail`, joined by spaces. */
  trail(): string;
}

interface Extras {
  /** The workflow's other top-level keys. */
  top?: object;
  handlers?: Record<string, Proviso.Handler>;
}

export const test = base.extend<{
  session: (steps: object[], files?: Files, extras?: Extras) => Promise<Session>;
}>({
  session: async ({ scratch }, use) => {
    const opened: Proviso.Project[] = [];
    vi.stubEnv("PROVISO_ACTOR", "human:tester");

    await use(async (steps, given = {}, { top, handlers } = {}) => {
      const files = scratch({ a: "1", b: "1", ...given, "proviso.yaml": { name: "w", ...top, steps } });
      const project = await proviso.open({ dir: files.dir, handlers });
      opened.push(project);

      return { files, project, trail: () => files.lines("trail").join(" ") };
    });

    // Whatever a test did, the journal that it left must hold up.
    for (const project of opened) {
      const { findings } = await project.audit().finally(() => project.close());
      if (findings.length > 0) throw new Error(`audit: ${JSON.stringify(findings)}`);
    }
  },
});

/** A step that notes its id in the trail, then runs `then`. */
export function step(id: string, then = "true", rest: object = {}): object {
  return { id, run: `echo ${id} >> trail; ${then}`, ...rest };
}

/** A check that passes unless the file that it binds says "bad". */
export function check(id: string, file: string, rest: object = {}, gate: object = {}): object {
  return step(id, `! grep bad ${file}`, { gate: { binds: [file], ...gate }, ...rest });
}

export function review(gate: object = {}, rest: object = {}): object {
  return { id: "review", gate: { binds: ["a"], grants: ["ship"], ...gate }, ...rest };
}

export const ship = step("ship", "true", { requires: "ship" });

export function stateOf(view: Proviso.RunView, gate: string): string | undefined {
  return view.gates.find(({ id }) => id === gate)?.state;
}
