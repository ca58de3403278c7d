import { expect, test } from "vitest";
import { parseS3Settings } from "./settings.ts";

const key = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "hunter2" };

test.each([
  ["s3://b", {}, "https://b.s3.us-east-1.amazonaws.com", "us-east-1"],
  [
    " s3://a.b/p/q/\n",
    { AWS_REGION: "eu-west-1" },
    "https://s3.eu-west-1.amazonaws.com/a.b/p/q",
    "eu-west-1",
  ],
  [
    "s3://b/p",
    { AWS_ENDPOINT_URL: "http://x", AWS_ENDPOINT_URL_S3: "http://y/" },
    "http://y/b/p",
    "us-east-1",
  ],
  ["s3://b/p?endpoint=http://z:9&region=auto", { AWS_ENDPOINT_URL: "http://x" }, "http://z:9/b/p", "auto"],
  ["https://k:s@h:9/b/p", {}, "https://h:9/b/p", "us-east-1"],
  ["https://b.s3.eu-west-2.amazonaws.com/p", {}, "https://b.s3.eu-west-2.amazonaws.com/p", "eu-west-2"],
])("%j with %j names %s", (url, env, place, region) => {
  expect(parseS3Settings({ PROVISO_BLOB_URL: url, ...key, ...env }, 0)).toMatchObject({ place, region });
});

test("a key in the URL comes before the environment's, which is then no secret of the bucket's", () => {
  const env = { PROVISO_BLOB_URL: "https://k:a%2Fb@h/b", ...key, AWS_SESSION_TOKEN: "t" };

  expect(parseS3Settings(env, 0).key).toEqual({ accessKeyId: "k", secretAccessKey: "a/b" });
});

test.each([
  "hunter2",
  "gs://k:hunter2@b",
  "https://k:hunter2@h",
  "https://k:12/hunter2@h/b",
  "https://k:hunter2%@h/b",
  "s3://k:s@b?secret=hunter2",
  "s3://k:s@b?endpoint=hunter2",
  "s3://keyless",
])("%s is refused, and not repeated", (url) => {
  expect(() => parseS3Settings({ PROVISO_BLOB_URL: url }, 0)).toThrow(/^PROVISO_BLOB_URL (?!.*hunter2)/);
});
