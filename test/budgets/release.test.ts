import { expect } from "vitest";
import { test } from "../support/project.ts";
import { gives } from "./spender.ts";

const release = `name: release
inputs:
  version: { default: "1.0.0" }
providers:
  docs: { files: ["docs/**/*.md"] }
agents:
  absent: { use: command, command: [./absent] }
  writer: { use: command, command: [./writer.sh] }
budgets:
  llm: { max: "5.00", currency: USD }
steps:
  - id: background
    retrieve: { from: [docs], goal: "what changed for users", max_tokens: 4000 }
  - id: draft
    agent:
      from: [absent, writer]
      context: [background]
      prompt: "Write the release notes for \${{ inputs.version }}."
      save: notes.md
    spend: { budget: llm, max: "0.50" }
    max_visits: 3
  - id: accuracy
    verify: { card: notes.yaml, inputs: { notes: notes.md } }
    gate: { binds: ["context:background"] }
    on: { failed: draft }
  - id: review
    gate: { binds: [notes.md], depends_on: [accuracy], grants: [publish] }
    on: { changes_requested: draft }
  - id: publish
    requires: publish
    run: cp notes.md published.md
`;

const card = `apiVersion: proviso/v1
kind: Verifier
metadata: { name: notes, version: 1.0.0 }
spec:
  inputs:
    notes: { type: media, formats: [markdown] }
  steps:
    - id: read
      action: { kind: extract, from: inputs.notes }
  requirements:
    - id: speed
      statement: The notes say that it is faster
      check: { kind: assert, path: steps.read.output.text, operator: contains, expected: faster }
`;

test("context, an agent, a budget, a card and a review work in one run", async ({ scratch }) => {
  const project = scratch({
    "proviso.yaml": release,
    "notes.yaml": card,
    "docs/changes.md": "What changed for users: it is faster.\n",
    "writer.sh": `#!/bin/sh\ngrep "^What changed"\necho '{"cost": "0.12"}' > "$PROVISO_USAGE"\n`,
  });

  await gives(project, 3, "run");
  await gives(project, 0, "request-changes review -m shorter");
  await gives(project, 3, "resume");
  await gives(project, 0, "approve review");

  const { code, stdout, stderr } = await project.run("resume");
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("Cost: 0.24 USD\n")]);
  expect(project.read("published.md")).toContain("it is faster");
  await gives(project, 0, "audit");
});
