import { withBudgetedCalls } from "../../../agents/budgeted-calls.ts";
import { uuidV7 } from "../../../core/uuid.ts";
import type { ExecutionHost } from "../../../verifiers/execute/host.ts";
import { readJudgeSettings } from "../../budget/judge-settings.ts";
import type { ModelSettings } from "../../workflow/load.ts";
import { openWorkspace } from "../../workspace.ts";
import type { CardHost } from "../card-host.ts";
import { type JudgeAccount, openJudgeAccount } from "./account.ts";

export function readCommandSettings(dir: string): Promise<ModelSettings> {
  const ws = openWorkspace({ dir });

  return readJudgeSettings(ws).finally(ws.close);
}

/**
 * Wraps a command's host so that its model calls count against the budget. The first call opens the store.
 */
export function createBudgetedHost(
  dir: string,
  settings: ModelSettings,
  card: string,
  host: ExecutionHost,
): CardHost {
  const ws = openWorkspace({ dir });
  const account = openJudgeAccount(ws, settings, { card, command: uuidV7(Date.now()) }) as JudgeAccount;
  const payer = { account, currency: account.currency, agents: settings.agents };
  const pending = new Set<Promise<unknown>>();

  return {
    host,

    judge(work) {
      const judged = withBudgetedCalls(payer, (callModel) => work({ ...host, callModel }));
      pending.add(judged);

      return judged.finally(() => pending.delete(judged));
    },

    async close() {
      await Promise.allSettled(pending);
      await account.close();
      await ws.close();
    },
  };
}
