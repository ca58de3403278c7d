import { DatabaseSync } from "@photostructure/sqlite";
import { count, report, step } from "./work.js";

// No workflow tool can do less for a durable step than this: one prepared INSERT of one short row.
const database = new DatabaseSync("steps.db");
database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (n INTEGER)");
const insert = database.prepare("INSERT INTO steps VALUES (?)");

await report(async () => {
  for (let n = 0; n < count; n++) insert.run(await step(n));

  return "succeeded";
});
