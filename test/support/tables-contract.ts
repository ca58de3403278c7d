import { expect, onTestFinished, test } from "vitest";
import { listCardRefs } from "../../src/store/service/cards.ts";
import { findGroup, saveGroup } from "../../src/store/service/groups.ts";
import { claimRunKey } from "../../src/store/service/idempotency-keys.ts";
import type { Tables } from "../../src/store/service/tables.ts";

const keyOf = (group_id: string) => ({ tenant: "default", line: "line", group_id });
const group = (id: string, more = {}) => ({
  ...keyOf(id),
  members: 0,
  bytes: 0,
  due_at: null,
  execution_id: null,
  verdict: null,
  ...more,
});
const idsIn = async (tables: Tables) =>
  (await tables.all<{ group_id: string }>("SELECT group_id FROM group_states ORDER BY group_id")).map(
    ({ group_id }) => group_id,
  );

/** What both stores' tables promise. `place` gives a way to open one new, empty store any number of times. */
export function tablesContract(place: () => Promise<() => Promise<Tables>>): void {
  async function opened(count: number): Promise<[Tables, ...Tables[]]> {
    const open = await place();
    const all: Tables[] = [];
    while (all.length < count) all.push(await open());
    onTestFinished(async () => void (await Promise.all(all.map((tables) => tables.close()))));

    return all as [Tables, ...Tables[]];
  }

  test("of writes that share a commit, one that throws or fails is undone alone, and none is seen early", async () => {
    const [tables] = await opened(1);

    const save = (id: string) =>
      tables.write(async (writer) => {
        await saveGroup(writer, group(id));
        if (id === "b") throw new Error("thrown");
        if (id === "c") await writer.run("UPDATE group_states SET members = NULL");

        return (await idsIn(tables)).includes(id);
      });
    const outcomes = await Promise.allSettled(["a", "b", "c", "d"].map(save));

    expect(outcomes).toMatchObject([
      { value: false },
      { reason: { message: "thrown" } },
      { reason: { code: expect.stringMatching(/^STORE_/) } },
      { value: false },
    ]);
    expect(await idsIn(tables)).toEqual(["a", "d"]);
  });

  test("writes that read first lose no update and give a key to one, however many writers race", async () => {
    const all = await opened(3);
    const use = { tenant: "default", principal: "p", name: "key", digest: "d" };

    const runs = await Promise.all(
      all.map(async (tables, writerNumber) => {
        const { run } = await tables.write((writer) => claimRunKey(writer, use, `run ${writerNumber}`));

        for (let n = 0; n < 15; n++) {
          await tables.write(async (writer) => {
            const members = (await findGroup(writer, keyOf("a")))?.members ?? 0;
            await saveGroup(writer, group("a", { members: members + 1 }));
          });
        }
        return run;
      }),
    );

    expect(new Set(runs).size).toBe(1);
    expect(await findGroup(all[0], keyOf("a"))).toMatchObject({ members: 45 });
  });

  test("large numbers and any text come back as they went in, and text sorts by its bytes", async () => {
    const [tables] = await opened(1);
    const rows = ["B", "a", "z ? $1 '\\", "é", "😀".repeat(256)].map((id) =>
      group(id, { bytes: 2 ** 40, due_at: 2 ** 52 }),
    );
    await tables.write(async (writer) => {
      for (const row of rows.toReversed()) await saveGroup(writer, row);
    });

    expect(await tables.all("SELECT * FROM group_states ORDER BY group_id")).toEqual(rows);
  });

  test("text with a NUL is refused, and finds nothing", async () => {
    const [tables] = await opened(1);
    await tables.write((writer) => saveGroup(writer, group("a")));

    await expect(tables.write((writer) => saveGroup(writer, group("a\0b")))).rejects.toMatchObject({
      code: "IDENTIFIER_INVALID",
    });
    expect(await findGroup(tables, keyOf("a\0b"))).toBeUndefined();
    expect(await listCardRefs(tables, "default", { name: "\0", limit: 1 })).toEqual([]);
  });
}
