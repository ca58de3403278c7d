import { bar } from "../engine/rules/authority.ts";
import { explainRefusal, sentenceOf } from "../engine/rules/explain.ts";
import { standingOf } from "../engine/rules/standings.ts";
import { grantorsOf } from "../workflow/structure.ts";
import { adviceForGates, spell } from "./advice.ts";
import { filesOf } from "./holder.ts";
import { type RunChoice, selectRun } from "./select.ts";
import { judge } from "./standings.ts";
import type { AuthorizationView } from "./views.ts";
import { currentStore, type Workspace } from "./workspace.ts";

export interface AuthorizeOptions extends RunChoice {
  /** Reads the files that git tracks from this commit, not from the working tree. */
  readonly rev?: string;
}

export function withoutRun(operation: string): AuthorizationView {
  const explanation = `no gate grants ${operation}: there is no run yet`;

  return { run: null, operation, authorized: false, explanation, next: ["proviso run"] };
}

/** Whether a satisfied gate grants the operation now. It records nothing. */
export async function authorizeOperation(
  ws: Workspace,
  operation: string,
  options: AuthorizeOptions = {},
): Promise<AuthorizationView> {
  const anyRun = (await (await currentStore(ws))?.runs({ limit: 1 }))?.length;
  if (!anyRun && options.run === undefined) return withoutRun(operation);

  const { store, state, project } = await selectRun(
    ws,
    options,
    (plan) => grantorsOf(plan, operation).length > 0,
  );
  const { run } = state;
  const refuse = async (explanation: string, advice: readonly string[]): Promise<AuthorizationView> => ({
    run,
    operation,
    authorized: false,
    explanation,
    next: await spell(store, run, advice),
  });

  const barred = bar(state, project);
  if (barred) return refuse(barred, ["run"]);

  const grantors = grantorsOf(state.plan, operation);
  const { rev } = options;
  const files = filesOf(ws, { state, project });
  const revision =
    rev === undefined
      ? undefined
      : await (await import("../subjects/revision.ts")).atRevision(ws.dir, rev, files);
  const standings = await judge(ws, { state, project }, grantors, revision).finally(() => revision?.close());

  const ids = grantors.map(({ id }) => id);
  const grantor = ids.find((id) => standingOf(standings, id).state === "satisfied");
  if (grantor)
    return {
      run,
      operation,
      authorized: true,
      explanation: `${operation} is granted by ${grantor}`,
      next: [],
    };

  return refuse(
    sentenceOf(explainRefusal(state, standings, operation)),
    adviceForGates(state, standings, ids),
  );
}
