// Tells whether two repositories push to the same place.

import { resolve } from "node:path";
import { readGitOutput } from "./run.ts";

/** Whether one of `other`'s remotes, or one of the words, is also a remote of `dir`. When git fails, it may be. */
export async function sharesRemote(dir: string, other: string, words: readonly string[]): Promise<boolean> {
  const [ours, theirs] = await Promise.all([listRemotes(dir), listRemotes(other)]);
  if (!ours || !theirs) return true;

  return [...theirs, ...words.map((word) => normalizeRemote(other, word))].some((url) => ours.includes(url));
}

async function listRemotes(dir: string): Promise<string[] | undefined> {
  const lines = await readGitOutput(dir, ["remote", "-v"]);
  if (typeof lines !== "string") return undefined;

  return Array.from(lines.matchAll(/\t(.*) \((?:fetch|push)\)/g), ([, url = ""]) =>
    normalizeRemote(dir, url),
  );
}

/** Gives the same text for the HTTPS and SSH addresses of one repository. */
function normalizeRemote(dir: string, url: string): string {
  const [, host, path] =
    /^\w+:\/\/(?:[^@/]*@)?([^:/]+)(?::\d+)?\/(.*)/.exec(url) ??
    /^(?:[^@/]*@)?([^:/]+):(?!\/\/)(.*)/.exec(url) ??
    [];
  const place = host ? `${host}/${path}`.toLowerCase() : resolve(dir, url.replace(/^file:\/\//, ""));

  return place.replace(/\/?(\.git)?\/?$/, "");
}
