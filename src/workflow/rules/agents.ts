import { isNegative, parseAmount } from "../../budgets/money.ts";
import { agentKinds, isModelApi, kindSpecificKeys } from "../agent-kinds.ts";
import { type Diagnostic, toList } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import type { AgentDocument } from "../schema.ts";
import { createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

/** Checks `agents`, each step's use of them, and that some gate grants the operation of every guard. */
export function* checkAgents({ document, steps, byId }: IndexedWorkflow): Generator<Diagnostic> {
  const agents = document.agents ?? {};
  for (const [id, agent] of Object.entries(agents)) yield* checkAgentDefinition(id, agent);

  for (const located of steps) {
    const { agent } = located.step;
    if (!agent) continue;

    const from = toList(agent.from ?? Object.keys(agents));
    if (from.length === 0)
      yield createStepDiagnostic(located, ["agent"], "There is no agent to ask. Declare one under agents.");

    for (const name of from) {
      const known = Object.hasOwn(agents, name) ? agents[name] : undefined;
      if (!known) {
        const hint = didYouMean(name, Object.keys(agents)) || " Declare it under agents.";
        yield createStepDiagnostic(located, ["agent", "from"], `${quote(name)} names no agent.${hint}`);
      } else if (isModelApi(known.use) && known.model === undefined) {
        yield createStepDiagnostic(
          located,
          ["agent", "from"],
          `The agent "${name}" has no model. Add one to it.`,
        );
      }
    }

    for (const id of toList(agent.context).filter((name) => !byId.get(name)?.step.retrieve)) {
      yield createStepDiagnostic(located, ["agent", "context"], `${quote(id)} names no retrieve step.`);
    }
    if (agent.save !== undefined && /^\/|(^|\/)(\.\.|\.git|\.proviso)(\/|$)/.test(agent.save)) {
      yield createStepDiagnostic(
        located,
        ["agent", "save"],
        "save must be a path inside the project, outside .git and .proviso.",
      );
    }
  }

  const granted = new Set(steps.flatMap(({ step }) => toList(step.gate?.grants)));
  for (const [index, { operation }] of (document.guards ?? []).entries()) {
    if (granted.has(operation)) continue;
    yield {
      at: ["guards", index, "operation"],
      message: `No gate grants ${quote(operation)}.${didYouMean(operation, granted)}`,
    };
  }
}

function* checkAgentDefinition(id: string, agent: AgentDocument): Generator<Diagnostic> {
  const { keys, program } = agentKinds[agent.use];

  if (keys.includes("command") && program === undefined && !agent.command) {
    yield { at: ["agents", id], message: `The agent "${id}" has no command. Add the program as a list.` };
  }

  for (const key of kindSpecificKeys) {
    if (key in agent && !keys.includes(key)) {
      yield { at: ["agents", id, key], message: `${key} does nothing with use: ${agent.use}. Remove it.` };
    }
  }

  for (const [key, value] of Object.entries(agent.price ?? {}).filter(([name]) => name !== "currency")) {
    const amount = parseAmount(value);
    if (amount !== undefined && !isNegative(amount)) continue;
    yield {
      at: ["agents", id, "price", key],
      message: `A price is an amount of 0 or more for a million tokens, such as "3.00".`,
    };
  }
}
