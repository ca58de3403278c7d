import pg from "pg";
import { count, report, step, url } from "./work.js";

// No workflow tool can do less for a durable step than this: one prepared INSERT of one short row.
const client = new pg.Client(url);
await client.connect();
await client.query("CREATE TABLE IF NOT EXISTS steps (n INTEGER)");

await report(async () => {
  for (let n = 0; n < count; n++) {
    await client.query({ name: "step", text: "INSERT INTO steps VALUES ($1)", values: [await step(n)] });
  }

  return "succeeded";
});
await client.end();
