// Audits the project's journal against the runs' journals.
import type { Digest } from "../../core/digest.ts";
import { type StoredJournal, walkChain } from "../chain.ts";
import type { Envelope } from "../events.ts";
import type { HistoryFact } from "../history.ts";
import { applyToProject, createProjectState, getOriginalEvent, type ProjectEvent } from "../project.ts";
import { projectJournal } from "../row.ts";
import type { RunState } from "../state.ts";
import type { AuditFinding } from "./finding.ts";
import { auditHistory, type RunHistories } from "./history.ts";
import { type RunBudgetClaims, SharedBudgetAudit } from "./shared-budgets.ts";

/** A run's claim that the project's journal authorized its plan. */
export interface PlanCitation {
  readonly run: string;
  readonly seq: number;
  readonly plan: Digest;
  readonly authorization: number | undefined;
}

export function listPlanCitations({ run, plan, attempts }: RunState): readonly PlanCitation[] {
  const cited = new Map(attempts.map(({ intent }) => [intent.receipt.authorization, intent.seq]));

  return [
    { run, seq: 1, plan: plan.digest, authorization: undefined },
    ...Array.from(cited, ([authorization, seq]) => ({ run, seq, plan: plan.digest, authorization })),
  ];
}

/**
 * Checks the project's hash chain, and that it confirms the runs' authorizations, budget entries and history.
 */
export function auditProject(
  stored: StoredJournal,
  citations: readonly PlanCitation[],
  shares: ReadonlyMap<string, RunBudgetClaims>,
  histories: RunHistories,
): readonly AuditFinding[] {
  const project = createProjectState();
  const authorized = new Map<number, Digest>();
  const takenIn = { runs: new Set<string>(), authorizations: new Set<string>() };
  const shared = new SharedBudgetAudit(shares);
  const recorded: (HistoryFact & Envelope)[] = [];

  const broken = walkChain(projectJournal, stored, (envelope) => {
    const linked = envelope as ProjectEvent;
    const original = getOriginalEvent(linked);
    const event = original === linked ? linked : { ...original, seq: linked.seq };

    // A reservation in a worktree's own store was admitted against that store's spending alone.
    shared.see(original === linked ? project : undefined, event);
    applyToProject(project, linked);
    if ("hash" in event) recorded.push(event);
    if (event.type === "plan_authorized" && !("overruled" in linked)) authorized.set(event.seq, event.plan);
    if (original === linked) return;

    if (original.type === "run_anchored") takenIn.runs.add(original.run);
    if (original.type === "plan_authorized")
      takenIn.authorizations.add(original.plan).add(`${original.plan}${original.seq}`);
  });

  const unfounded = citations.filter(({ run, plan, authorization }) => {
    if (takenIn.runs.has(run) && takenIn.authorizations.has(`${plan}${authorization ?? ""}`)) return false;

    return authorization === undefined ? !project.plans.has(plan) : authorized.get(authorization) !== plan;
  });
  const findings = unfounded.map(({ run, seq }): AuditFinding => {
    return {
      journal: run,
      seq,
      cause: "unpinned",
      message: `event ${seq} rests on a plan that the project never authorized`,
    };
  });

  return broken ? [broken] : [...findings, ...shared.findings(), ...auditHistory(recorded, histories)];
}
