import { digestOf } from "../../core/digest.ts";
import { type Binding, bindingName, noteIn, wrongBucket } from "../names.ts";
import { runnerOf } from "../postgres/runner.ts";
import type { Store } from "../store.ts";
import { type Client, unusable } from "./client.ts";

/** A store and its bucket. */
export interface Site {
  /** The store by itself, which holds the pointers and any content from before the bucket. */
  readonly inner: Store;
  readonly client: Client;
  /** Where this store writes and sweeps. It ends in a slash. */
  folder(): Promise<string>;
}

/** A copy of a store gets a folder of its own, so that neither sweeps away what only the other names. */
export async function folderOf({ shared }: Store, home: string): Promise<string> {
  const identity = `SELECT system_identifier::TEXT, pg_database.oid, 'blobs'::REGCLASS::OID AS blobs
    FROM pg_control_system(), pg_database WHERE datname = current_database()`;
  const name = shared
    ? JSON.stringify((await shared.database.patiently(() => shared.database.query(identity))).rows)
    : runnerOf(home, {});

  return `${digestOf(name).slice(-24)}/`;
}

/** Whether the store is bound to this bucket. It is refused if the store is bound to another. */
export async function isBound({ inner, client }: Site): Promise<boolean> {
  const binding = await noteIn<Binding>(inner.blobs, bindingName);
  if (!binding || binding.place === client.place) return binding !== undefined;

  const { code } = await client.send({
    method: "GET",
    key: binding.mark,
    allowed: ["NoSuchKey", "NoSuchBucket"],
  });
  if (code) throw wrongBucket(binding, `this process was given ${client.place}, which holds none of them`);

  return true;
}

/** Comes before the first content goes to the bucket. */
export async function bind(site: Site): Promise<void> {
  if (await isBound(site)) return;

  const binding: Binding = { place: site.client.place, mark: `${await site.folder()}mark` };
  const bytes = Buffer.from(JSON.stringify(binding));

  await site.client.send({ method: "PUT", key: binding.mark, body: Buffer.from("proviso\n") });
  await site.inner.commit({ appends: [], blobs: [{ digest: bindingName, size: bytes.length, bytes }] });

  // Another process may have named another bucket at the same moment.
  await isBound(site);
}

/** Tells a wrong bucket or key before any work begins. An outage is left to whatever needs the bucket. */
export async function probe({ client }: Site): Promise<void> {
  const query = { "list-type": "2", "max-keys": "1", prefix: client.prefix };
  const answer = await client.attempt({ method: "GET", query });

  if (answer && !answer.body.includes("<ListBucketResult"))
    throw unusable(client.place, "does not answer as S3 does. Check the host and port in PROVISO_BLOB_URL.");
}
