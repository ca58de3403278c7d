import { DatabaseSync } from "@photostructure/sqlite";
import { beforeAll, describe, expect } from "vitest";
import { linkEvent } from "../../src/journal/chain.ts";
import { projectJournal } from "../../src/journal/row.ts";
import { type Scratch, test } from "../support/project.ts";
import { clearOfMidnight, gives, spender, workflow } from "./spender.ts";

beforeAll(clearOfMidnight);

/** Rewrites the project's journal with a sound chain, as a partial restore from a backup might leave it. */
function rewrite(project: Scratch, change: (facts) => object[]): void {
  const db = new DatabaseSync(project.path(".proviso/proviso.db"));
  const events = db.prepare("SELECT body FROM events WHERE journal = ? ORDER BY seq").all(projectJournal);
  let head: Parameters<typeof linkEvent>[1];

  db.prepare("DELETE FROM events WHERE journal = ?").run(projectJournal);
  for (const { journal, seq, prev, at, actor, ...fact } of change(
    events.map(({ body }) => JSON.parse(body)),
  )) {
    const { row } = linkEvent(projectJournal, head, fact, { at, actor });
    db.prepare("INSERT INTO events (journal, seq, hash, body) VALUES (?, ?, ?, ?)").run(
      projectJournal,
      row.seq,
      row.hash,
      row.body,
    );
    head = { count: row.seq, hash: row.hash };
  }
  db.prepare("UPDATE heads SET count = ?, hash = ? WHERE journal = ?").run(
    head.count,
    head.hash,
    projectJournal,
  );
  db.close();
}

const free = (event) => ({ ...event, charge: { cost: "0.00", tokens: null } });
const lowered = (event) => (event.type === "budget_set" ? { ...event, change: { max: "0.10" } } : event);

describe.concurrent("the audit of a shared budget", () => {
  test.for([
    ["nothing wrong in a faithful copy", [], (events) => events],
    ["a missing reservation", ["orphan"], (events) => events.slice(0, -2)],
    ["a missing charge", ["orphan"], (events) => events.slice(0, -1)],
    ["a changed charge", ["orphan", "orphan"], (events) => events.with(-1, free(events.at(-1)))],
    ["an added charge", ["orphan"], (events) => [...events, free(events.at(-1))]],
    ["a reservation past the limit", ["evidence"], (events) => events.map(lowered)],
  ] as const)("finds %s", async ([, causes, change], { scratch }) => {
    const project = scratch(workflow({ scope: "month" }, [spender("a", "2")]));
    await gives(project, 3, "run");
    await gives(project, 0, "budget set llm --max 2");
    await gives(project, 0, "resume");
    rewrite(project, change);

    const { findings } = await gives(project, causes.length > 0 ? 1 : 0, "audit");
    expect(findings.map(({ cause }) => cause)).toEqual(causes);
  });
});
