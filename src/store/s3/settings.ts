// Parses PROVISO_BLOB_URL and the AWS variables.

import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";

export interface S3Settings {
  /** The bucket's address, with no slash at its end. */
  readonly base: string;
  /** Empty, or ends in a slash. */
  readonly prefix: string;
  /** The bucket and prefix as messages name them: no key and no options. */
  readonly place: string;
  readonly region: string;
  readonly key: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** How long requests are retried in an outage. */
  readonly retryMs: number;
}

const amazonHost = /^(?:(.+)\.)?s3(?:[.-](?:dualstack\.)?([a-z0-9-]+))?\.amazonaws\.com$/;

/** Keys come from the URL or the environment alone: no file is read and no service is asked. */
export function parseS3Settings(env: Environment, retryMs: number): S3Settings {
  const url = parseUrl(env.PROVISO_BLOB_URL, /^(s3|https?):$/, "is no bucket's URL");
  if ([...url.searchParams.keys()].some((name) => name !== "endpoint" && name !== "region"))
    throw invalidUrlError("has an option other than endpoint and region");

  const folders = url.pathname.split("/").filter(Boolean).map(decode);
  const [, hostsBucket, hostsRegion] = amazonHost.exec(url.hostname) ?? [];
  const bucket = url.protocol === "s3:" ? url.host : (hostsBucket ?? folders.shift());
  if (!bucket || !/^[\w.-]+$/.test(bucket)) throw invalidUrlError("names no bucket");

  const region =
    url.searchParams.get("region") || hostsRegion || env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  if (!/^[\w-]+$/.test(region)) throw invalidUrlError("comes with a region that is no region's name");

  const ownBase = hostsBucket ? url.origin : `${url.origin}/${bucket}`;
  const base = url.protocol === "s3:" ? buildBaseUrl(bucket, region, url, env) : ownBase;
  const prefix = folders.map((folder) => `${folder}/`).join("");

  return {
    base,
    prefix,
    place: [base, ...folders].join("/"),
    region,
    key: readCredentials(url, env),
    retryMs,
  };
}

function buildBaseUrl(bucket: string, region: string, url: URL, env: Environment): string {
  const endpoint = url.searchParams.get("endpoint") || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;

  if (endpoint) {
    const { origin, pathname } = parseUrl(
      endpoint,
      /^https?:$/,
      "comes with an endpoint that is no http(s) URL",
    );
    return `${origin}${pathname.replace(/\/$/, "")}/${bucket}`;
  }

  // Amazon's certificate does not cover a bucket with a dot in its name.
  const host = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  return bucket.includes(".") ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}

function readCredentials({ username, password }: URL, env: Environment): S3Settings["key"] {
  const key = username
    ? { accessKeyId: decode(username), secretAccessKey: decode(password) }
    : {
        accessKeyId: env.AWS_ACCESS_KEY_ID?.trim() ?? "",
        secretAccessKey: env.AWS_SECRET_ACCESS_KEY?.trim() ?? "",
        ...(env.AWS_SESSION_TOKEN && { sessionToken: env.AWS_SESSION_TOKEN.trim() }),
      };

  if (!key.accessKeyId || !key.secretAccessKey)
    throw invalidUrlError(
      "holds no KEY:SECRET, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY do not stand in",
    );
  // The error for a header that cannot be sent would quote it.
  if (/[^ -~]/.test(Object.values(key).join("")))
    throw invalidUrlError("comes with a key that is not plain ASCII");

  return key;
}

function parseUrl(text: string | undefined, protocols: RegExp, fault: string): URL {
  const url = URL.canParse(text ?? "") ? new URL(text ?? "") : undefined;
  // A raw slash in a secret leaves an @ after the host, and the secret would be printed as a path.
  if (!url || !protocols.test(url.protocol) || url.hash || url.pathname.includes("@"))
    throw invalidUrlError(fault);

  return url;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalidUrlError("has a % that encodes nothing");
  }
}

function invalidUrlError(fault: string): ProvisoError {
  return new ProvisoError(
    "STORE_URL_INVALID",
    `PROVISO_BLOB_URL ${fault}. Write it as s3://BUCKET/PREFIX or https://KEY:SECRET@HOST/BUCKET/PREFIX, ` +
      "with any of / ? # @ % in the secret percent-encoded.",
  );
}
