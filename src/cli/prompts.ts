// The questions that a person answers in the terminal.
import { confirm, select, text } from "@clack/prompts";
import type { DecisionView, DiffView } from "../project/views.ts";
import { escapeForTerminal } from "./terminal/escape.ts";

export interface PromptedDecision {
  readonly decision: DecisionView["decision"];
  readonly comment?: string;
}

/** The other ways to see a change, as input for `diff`. */
const otherViews = { since: { against: "decision" }, unfolded: { unfold: true } } as const;

type OtherView = keyof typeof otherViews;

/** Returns `null` for "Later". That is preselected, so a stray Enter typed during the run decides nothing. */
export async function askDecision(
  shown: DiffView,
  signal: AbortSignal,
): Promise<PromptedDecision | { readonly show: (typeof otherViews)[OtherView] } | null> {
  const views: Choice<OtherView>[] = [];
  if (shown.against !== "decision" && shown.changed_since_decision)
    views.push({ value: "since", label: "Show only what changed since the last decision" });
  if (shown.changes.some(({ folded }) => folded))
    views.push({ value: "unfolded", label: "Show the folded files too" });

  const decision = await ask(signal, (signal) =>
    select<PromptedDecision["decision"] | OtherView | "later">({
      message: `Your decision on ${formatGateTitle(shown)}`,
      options: [
        { value: "approved", label: "Approve" },
        { value: "changes_requested", label: "Request changes" },
        { value: "rejected", label: "Reject" },
        ...views,
        { value: "later", label: "Later", hint: "the run waits" },
      ],
      initialValue: "later",
      signal,
    }),
  );

  if (decision === null || decision === "later") return null;
  if (decision === "since" || decision === "unfolded") return { show: otherViews[decision] };
  if (decision === "approved") return { decision };

  const comment = await ask(signal, (signal) =>
    text({
      message: decision === "rejected" ? "Why? (optional)" : "What should change?",
      validate: (value) => (decision === "rejected" || value?.trim() ? undefined : "Say what should change."),
      signal,
    }),
  );

  return comment === null ? null : { decision, comment: comment.trim() || undefined };
}

interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  readonly hint?: string;
}

/** Returns `null` for `none`, which comes last. Preselect it wherever a stray Enter would otherwise do something. */
export async function askToChoose<Value>(
  question: string,
  choices: readonly Choice<Value>[],
  none: { readonly label: string; readonly isPreselected?: boolean },
  signal: AbortSignal,
): Promise<Value | null> {
  const options = choices.map(({ label, hint }, value) => ({ value, label: escapeForTerminal(label), hint }));
  const index = await ask(signal, (signal) =>
    select({
      message: escapeForTerminal(question),
      options: [...options, { value: choices.length, label: none.label }],
      initialValue: none.isPreselected ? choices.length : 0,
      signal,
    }),
  );

  return choices[index ?? choices.length]?.value ?? null;
}

export async function askToApprove(shown: DiffView): Promise<boolean> {
  return askYesOrNo(`Approve ${formatGateTitle(shown)}?`);
}

export async function askYesOrNo(message: string): Promise<boolean> {
  return (await ask(null, (signal) => confirm({ message, initialValue: false, signal }))) === true;
}

function formatGateTitle({ gate, grants }: DiffView): string {
  return escapeForTerminal(grants.length > 0 ? `${gate} (grants ${grants.join(", ")})` : gate);
}

/** `null` if the person left the prompt, or it was interrupted. */
async function ask<Value>(
  interrupt: AbortSignal | null,
  prompt: (signal: AbortSignal) => Promise<Value>,
): Promise<Exclude<Value, symbol> | null> {
  if (interrupt?.aborted) return null;

  // A terminal that was given no size reports 0, at which a prompt would put each letter on its own line.
  process.stdout.columns ||= 80;
  process.stdout.rows ||= 24;

  const controller = new AbortController();
  const leave = () => controller.abort();

  // Ctrl-D closes the input without settling the prompt, and the process would end mid-sentence.
  process.once("beforeExit", leave);
  interrupt?.addEventListener("abort", leave);

  const value = await prompt(controller.signal);

  process.off("beforeExit", leave);
  interrupt?.removeEventListener("abort", leave);

  return typeof value === "symbol" ? null : (value as Exclude<Value, symbol>);
}
