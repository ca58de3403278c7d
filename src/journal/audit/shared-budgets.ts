// Audits the budgets that runs share, whose events are in both a run's journal and the project's.
import { findBudgetRefusal } from "../../budgets/admit.ts";
import { canonicalJson } from "../../core/digest.ts";
import type { Plan } from "../../workflow/plan.ts";
import type { ProjectEvent, ProjectState } from "../project.ts";
import { projectJournal } from "../row.ts";
import type { SharedBudgetFact } from "../shared-budget.ts";
import { getSharedLimits } from "../spending.ts";
import type { AuditFinding } from "./finding.ts";

/** An entry that a run's event should have added to a shared budget. */
export interface BudgetClaim {
  readonly seq: number;
  readonly fact: SharedBudgetFact;
}

/** A run's plan and its entries in shared budgets. */
export interface RunBudgetClaims {
  readonly plan: Plan;
  readonly claims: readonly BudgetClaim[];
  /** The run has appended since it was read, so the project's journal may have more entries. */
  readonly moved: boolean;
}

/** Compares the project's budget events, one by one and in order, with those of the runs. */
export class SharedBudgetAudit {
  readonly #shares: ReadonlyMap<string, RunBudgetClaims>;
  readonly #matched = new Map<string, number>();
  readonly #findings: AuditFinding[] = [];

  constructor(shares: ReadonlyMap<string, RunBudgetClaims>) {
    this.#shares = shares;
  }

  /** Checks one event. `project` is the state before it, without which the limits are not checked. */
  see(project: ProjectState | undefined, event: ProjectEvent): void {
    if (event.type !== "budget_reserved" && event.type !== "budget_charged") return;

    const share = this.#shares.get(event.run);
    if (!share) return;

    const { journal, seq, prev, at, actor, ...fact } = event;
    const matched = this.#matched.get(event.run) ?? 0;
    const claim = share.claims[matched];
    if (!claim && share.moved) return;

    if (canonicalJson(claim?.fact) !== canonicalJson(fact)) {
      this.#find(seq, "orphan", `is no budget entry of run ${event.run}`);
      return;
    }

    this.#matched.set(event.run, matched + 1);
    const spend = event.type === "budget_reserved" && share.plan.byId.get(event.step)?.spend;
    if (!spend || !project) return;

    const limits = getSharedLimits(share.plan, project, spend.budget);
    const account = project.spendLedger.account(spend.budget, event.period);
    const refusal = findBudgetRefusal({ ...spend, max: event.amount }, limits, account);
    if (refusal) this.#find(seq, "evidence", `reserves for ${event.step}, which ${refusal.reason}`);
  }

  findings(): readonly AuditFinding[] {
    const unconfirmed = [...this.#shares].flatMap(([run, { claims }]): AuditFinding[] => {
      const seq = claims[this.#matched.get(run) ?? 0]?.seq;
      const message = `event ${seq} touches a shared budget, and the project's journal does not bear it out`;

      return seq === undefined ? [] : [{ journal: run, seq, cause: "orphan", message }];
    });

    return [...this.#findings, ...unconfirmed];
  }

  #find(seq: number, cause: AuditFinding["cause"], words: string): void {
    this.#findings.push({ journal: projectJournal, seq, cause, message: `event ${seq} ${words}` });
  }
}
