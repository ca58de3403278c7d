import type { Environment } from "../../core/actor.ts";

/** The variables besides `PROVISO_BLOB_URL` that hold the bucket's key: none, if the URL holds it. */
export function keyVariables({ PROVISO_BLOB_URL: url }: Environment): readonly string[] {
  if (!url || /:\/\/[^/?#:@]+:[^/?#]*@/.test(url)) return [];

  return ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
}
