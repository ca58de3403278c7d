import { readFileSync } from "node:fs";
import { fixture } from "../support/documents.ts";

export const hostile = '<img src=x onerror="document.title=1"><script>alert(1)</script>\u202Egnp.exe';

/** Grey, and 200 by 100 pixels. */
export const picture = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAMgAAABkAQMAAAD5SO1IAAAAA1BMVEW7u7s18zFcAAAAGUlEQVR42u3BgQAAAADDoPlTH+AKVQEAwBsKKAAB54Y7KQAAAABJRU5ErkJggg==",
  "base64",
);

export const notes = `one\ntwo\nthree\nfour\nThe fee is\nfixed ${hostile}\nseven\n`;

const example = (name: string) => readFileSync(new URL(`../../examples/contract/${name}`, import.meta.url));

const column = (at: (row: number) => number) =>
  `ms\n${Array.from({ length: 200 }, (_, row) => at(row)).join("\n")}\n`;

const extracted = ["deck", "notes"];
const readOf = (slot: string) => (extracted.includes(slot) ? `steps.read_${slot}.output` : `inputs.${slot}`);

/** Only a model can look at an image. */
const prompt = {
  provider: "openai",
  model: "gpt-4o",
  messages: [{ role: "user", content: `Is it signed? \${media:photo}` }],
  response_format: "verdict",
};

export const modelSays = JSON.stringify({
  outcome: "passed",
  reason: "There is a signature.",
  citations: [
    { slot: "photo", locator: { region: { page: 1, x: 50, y: 25, width: 100, height: 50 } }, quote: null },
  ],
});

/** A requirement whose check gives this verdict, and reads the slots that it cites. */
export function citing(id: string, outcome: string, reason: string, citations: { slot: string }[]) {
  const inline = `function check() { return ${JSON.stringify({ outcome, reason, citations })}; }`;
  const inputs = Object.fromEntries(citations.map(({ slot }) => [slot, readOf(slot)]));
  const check = { kind: "code", runtime: "javascript", entrypoint: "check", inputs, source: { inline } };

  return { id, statement: `The ${id} is in order.`, check };
}

export function verifierOf(name: string, inputs: object, requirements: object[]) {
  const metadata = { name, version: "1.0.0" };
  const steps = extracted
    .filter((slot) => slot in inputs)
    .map((slot) => ({ id: `read_${slot}`, action: { kind: "extract", from: `inputs.${slot}` } }));

  return { apiVersion: "proviso/v1", kind: "Verifier", metadata, spec: { inputs, steps, requirements } };
}

function drifting(id: string, signal: object, profile: { kind: string }) {
  const condition = { kind: "Statistical" };
  const check = { kind: "drift", on: "inputs.seen", method: profile.kind, condition, signal, profile };

  return { id, statement: `Latency is steady, by ${profile.kind}.`, check };
}

export const media = (format: string) => ({ type: "media", formats: [format] });

const workflow = (card: string, inputs: object, more = {}) => ({
  name: "judge",
  steps: [{ id: "judge", verify: { card, inputs } }],
  ...more,
});

const distribution = { kind: "Distribution", baseline_ref: "before.csv", features: ["ms"] };
const lines = { slot: "notes", locator: { lines: { start: 5, end: 6 } }, quote: `is fixed ${hostile}` };

export const files = {
  "contract.yaml": example("contract.yaml"),
  "contract.pdf": example("contract.pdf"),
  "fees.xlsx": example("fees.xlsx"),
  "run-contract.yaml": workflow("contract.yaml", { contract: "contract.pdf", fees: "fees.xlsx" }),

  "deck.pptx": fixture("review.pptx").bytes,
  "notes.txt": notes,
  "photo.png": picture,
  "kinds.yaml": verifierOf(
    "kinds",
    { deck: media("pptx"), notes: media("text"), photo: media("png"), order: { type: "json" } },
    [
      {
        id: "total",
        statement: "There is a total.",
        check: { kind: "assert", path: "inputs.order.sum.net", operator: "is_positive" },
      },
      citing("rest", "passed", "All is there.", [
        { slot: "deck", locator: { slide: 1 }, quote: "grew 12%" },
        { slot: "order", locator: { json_pointer: "/sum" }, quote: "EUR" },
      ]),
      {
        id: "signed",
        statement: "It is signed.",
        check: { kind: "agent", inputs: { photo: "inputs.photo" }, agent: { prompt } },
      },
      citing("fee", "failed", hostile, [lines]),
    ],
  ),
  "run-kinds.yaml": workflow("kinds.yaml", {
    deck: "deck.pptx",
    notes: "notes.txt",
    photo: "photo.png",
    order: { sum: { net: 120, currency: "EUR" } },
  }),

  "draft.txt": notes,
  "fee.yaml": verifierOf("fee", { notes: media("text") }, [citing("fee", "passed", "It is fixed.", [lines])]),
  "run-fee.yaml": workflow("fee.yaml", { notes: "draft.txt" }),
  "run-secret.yaml": workflow("fee.yaml", { notes: "notes.txt" }, { secrets: ["API_KEY"] }),
  "kept.txt": `${notes}kept\n`,
  "run-kept.yaml": {
    name: "kept",
    steps: [
      { id: "judge", verify: { card: "fee.yaml", inputs: { notes: "kept.txt" } } },
      { id: "review", gate: { binds: ["kept.txt"] } },
    ],
  },

  "before.csv": column((row) => 100 + ((row * 37) % 50)),
  "now.csv": column((row) => 100 + ((row * 37) % 50) + (row < 50 ? 60 : 0)),
  "drift.yaml": verifierOf("latency", { seen: { type: "samples", features: ["ms"] } }, [
    drifting("psi", distribution, {
      kind: "Psi",
      binning_strategy: { kind: "EqualWidth", n_bins: 5 },
      threshold: { kind: "Fixed", value: 0.1 },
    }),
    drifting("spc", distribution, { kind: "Spc", sample_size: 5 }),
    drifting(
      "mean",
      { kind: "Metric", name: "ms" },
      { kind: "Custom", metric_name: "ms", baseline_value: 125, alert_threshold: 20 },
    ),
  ]),
  "run-drift.yaml": workflow("drift.yaml", { seen: "now.csv" }),
};
