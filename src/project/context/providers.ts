import { ProvisoError } from "../../core/error.ts";
import { formatList } from "../../core/words.ts";
import { compile } from "../../workflow/compile.ts";
import type { Plan } from "../../workflow/plan.ts";
import { locateWorkflow } from "../locate.ts";
import { loadWorkflow } from "../workflow/load.ts";
import type { Workspace } from "../workspace.ts";

/** Compiles the project's workflow file. Throws if it has no providers, or lacks one of those `wanted`. */
export async function loadPlanWithProviders(ws: Workspace, wanted: readonly string[]): Promise<Plan> {
  const { file } = locateWorkflow(ws.dir);
  const plan = compile((await loadWorkflow(file, ws.dir)).pinned);
  const known = Object.keys(plan.providers);
  const unknown = wanted.find((id) => !known.includes(id));

  if (known.length === 0) {
    throw new ProvisoError(
      "PROVIDER_NOT_FOUND",
      `${file} has no providers. Add one, such as: providers: { docs: { files: "docs/**/*.md" } }`,
    );
  }
  if (unknown !== undefined) {
    throw new ProvisoError(
      "PROVIDER_NOT_FOUND",
      `${file} has no provider "${unknown}". Its providers are ${formatList(known, 20)}.`,
    );
  }

  return plan;
}
