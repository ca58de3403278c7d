import { randomUUID } from "node:crypto";
import { afterAll } from "vitest";
import { type S3Server, startS3, weed } from "../../scripts/services/s3.ts";

const absent = "SeaweedFS is not installed: there is no weed on PATH.";
if (!weed && process.env.CI) throw new Error(absent);
if (!weed) console.warn(`${absent} Its tests are skipped.`);

export const noS3 = !weed;

/** One real server for a file, started by the first test that asks. `url` gives a new, empty prefix. */
export function useS3() {
  let starting: Promise<S3Server> | undefined;
  const server = () => (starting ??= startS3());

  afterAll(async () => (await starting)?.remove());

  return { server, url: async () => `${(await server()).url}/${randomUUID()}` };
}
