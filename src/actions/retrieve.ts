// The `retrieve` action: asks the context providers for frames, and outputs their composed text.
import type { HeldFrame } from "../journal/frames.ts";
import type { RetrieveAction } from "../workflow/plan.ts";
import { render } from "../workflow/template.ts";
import type { ActionContext, ActionRunner } from "./action.ts";

export const retrieve: ActionRunner<RetrieveAction> = async (action, ctx) => {
  const goal = render(action.goal, ctx.scope).trim();
  if (goal === "") return { kind: "no_start", reason: "its goal is empty" };

  const host = await ctx.context();
  const held = await ctx.findFramesToRenew();
  const { frames, text, notices, usage } = await host.retrieve({ ...action, goal }, held, ctx.signal);
  if (ctx.signal.aborted) return { kind: "aborted" };

  const live = frames.filter(({ lapsed }) => !lapsed);
  const lines = [...notices, ...live.map(({ cite, token_cost }) => `holds ${cite} (${token_cost} tokens)`)];
  if (lines.length > 0) await ctx.print(Buffer.from(ctx.masker.text(`${lines.join("\n")}\n`)));
  ctx.attach("usage", JSON.stringify(usage));

  const stored = frames.map((frame) => maskFrame(frame, ctx));
  if (live.length === 0) {
    return { kind: "complete", frames: stored, fault: ["it holds no frames", ...notices].join(": ") };
  }

  return { kind: "complete", frames: stored, output: ctx.masker.text(text).toWellFormed() };
};

function maskFrame(frame: HeldFrame, { masker }: ActionContext): HeldFrame {
  const clean = (text: string): string => masker.text(text).toWellFormed();

  return {
    ...frame,
    content: clean(frame.content),
    cite: clean(frame.cite),
    uri: frame.uri && clean(frame.uri),
  };
}
