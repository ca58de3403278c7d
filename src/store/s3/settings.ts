import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";

export interface Settings {
  /** The bucket's address, with no slash at its end. */
  readonly base: string;
  /** Empty, or ends in a slash. */
  readonly prefix: string;
  /** The bucket and prefix as messages name them: no key and no options. */
  readonly place: string;
  readonly region: string;
  readonly key: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** How long an outage is sat out. */
  readonly patienceMs: number;
}

const amazonHost = /^(?:(.+)\.)?s3(?:[.-](?:dualstack\.)?([a-z0-9-]+))?\.amazonaws\.com$/;

/** Keys come from the URL or the environment alone: no file is read and no service is asked. */
export function settingsOf(env: Environment, patienceMs: number): Settings {
  const url = urlOf(env.PROVISO_BLOB_URL, /^(s3|https?):$/, "is no bucket's URL");
  if ([...url.searchParams.keys()].some((name) => name !== "endpoint" && name !== "region"))
    throw invalid("has an option other than endpoint and region");

  const folders = url.pathname.split("/").filter(Boolean).map(decoded);
  const [, hostsBucket, hostsRegion] = amazonHost.exec(url.hostname) ?? [];
  const bucket = url.protocol === "s3:" ? url.host : (hostsBucket ?? folders.shift());
  if (!bucket || !/^[\w.-]+$/.test(bucket)) throw invalid("names no bucket");

  const region =
    url.searchParams.get("region") || hostsRegion || env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  if (!/^[\w-]+$/.test(region)) throw invalid("comes with a region that is no region's name");

  const ownBase = hostsBucket ? url.origin : `${url.origin}/${bucket}`;
  const base = url.protocol === "s3:" ? baseOf(bucket, region, url, env) : ownBase;
  const prefix = folders.map((folder) => `${folder}/`).join("");

  return { base, prefix, place: [base, ...folders].join("/"), region, key: keyOf(url, env), patienceMs };
}

function baseOf(bucket: string, region: string, url: URL, env: Environment): string {
  const endpoint = url.searchParams.get("endpoint") || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;

  if (endpoint) {
    const { origin, pathname } = urlOf(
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

function keyOf({ username, password }: URL, env: Environment): Settings["key"] {
  const key = username
    ? { accessKeyId: decoded(username), secretAccessKey: decoded(password) }
    : {
        accessKeyId: env.AWS_ACCESS_KEY_ID?.trim() ?? "",
        secretAccessKey: env.AWS_SECRET_ACCESS_KEY?.trim() ?? "",
        ...(env.AWS_SESSION_TOKEN && { sessionToken: env.AWS_SESSION_TOKEN.trim() }),
      };

  if (!key.accessKeyId || !key.secretAccessKey)
    throw invalid("holds no KEY:SECRET, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY do not stand in");
  // The error for a header that cannot be sent would quote it.
  if (/[^ -~]/.test(Object.values(key).join(""))) throw invalid("comes with a key that is not plain ASCII");

  return key;
}

function urlOf(text: string | undefined, protocols: RegExp, fault: string): URL {
  const url = URL.canParse(text ?? "") ? new URL(text ?? "") : undefined;
  // An @ past the host is what a raw slash in a secret leaves, and the secret would be printed as a path.
  if (!url || !protocols.test(url.protocol) || url.hash || url.pathname.includes("@")) throw invalid(fault);

  return url;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid("has a % that encodes nothing");
  }
}

function invalid(fault: string): ProvisoError {
  return new ProvisoError(
    "STORE_URL_INVALID",
    `PROVISO_BLOB_URL ${fault}. Write it as s3://BUCKET/PREFIX or https://KEY:SECRET@HOST/BUCKET/PREFIX, ` +
      "with any of / ? # @ % in the secret percent-encoded.",
  );
}
