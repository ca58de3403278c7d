// The `retrieve` action: asks the context providers for frames, and outputs their composed text.
import type { HeldFrame } from "../journal/frames.ts";
import type { RetrieveAction } from "../workflow/plan.ts";
import { render } from "../workflow/template.ts";
import type { Act, Bench } from "./action.ts";

export const retrieve: Act<RetrieveAction> = async (action, bench) => {
  const goal = render(action.goal, bench.scope).trim();
  if (goal === "") return { kind: "no_start", reason: "its goal is empty" };

  const host = await bench.context();
  const held = await bench.held();
  const { frames, text, notices, usage } = await host.retrieve({ ...action, goal }, held, bench.signal);
  if (bench.signal.aborted) return { kind: "aborted" };

  const live = frames.filter(({ lapsed }) => !lapsed);
  const lines = [...notices, ...live.map(({ cite, token_cost }) => `holds ${cite} (${token_cost} tokens)`)];
  if (lines.length > 0) await bench.print(Buffer.from(bench.masker.text(`${lines.join("\n")}\n`)));
  bench.attach("usage", JSON.stringify(usage));

  const stored = frames.map((frame) => masked(frame, bench));
  if (live.length === 0) {
    return { kind: "complete", frames: stored, fault: ["it holds no frames", ...notices].join(": ") };
  }

  return { kind: "complete", frames: stored, output: bench.masker.text(text).toWellFormed() };
};

function masked(frame: HeldFrame, { masker }: Bench): HeldFrame {
  const clean = (text: string): string => masker.text(text).toWellFormed();

  return {
    ...frame,
    content: clean(frame.content),
    cite: clean(frame.cite),
    uri: frame.uri && clean(frame.uri),
  };
}
