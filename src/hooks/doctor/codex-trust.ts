// Asks Codex whether it will run proviso's hooks. Only Codex knows, since its trust covers a hash of each hook.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { z } from "zod";
import type { Environment } from "../../core/actor.ts";
import { parseJson } from "../../core/json.ts";
import { type Diagnosis, failed, warning } from "./diagnosis.ts";

const listedHook = z.looseObject({
  command: z.string().nullish(),
  enabled: z.boolean(),
  trustStatus: z.string(),
});
const reply = z.looseObject({ id: z.literal("hooks") });
const listing = z.looseObject({ data: z.array(z.looseObject({ hooks: z.array(listedHook) })) });

const timeoutMs = 30_000;

export async function checkCodexTrust(root: string, file: string, env: Environment): Promise<Diagnosis[]> {
  const fix = `Start codex in ${root}, trust the folder, and trust both hooks under /hooks.`;
  const listed = await listHooks(root, env);
  if (!listed) return [warning("Codex did not say whether it trusts the hooks.", `Upgrade Codex. ${fix}`)];

  const ours = listed.filter(({ command }) => command?.includes(" # proviso:"));
  const willRun =
    ours.length > 0 && ours.every(({ enabled, trustStatus }) => enabled && trustStatus === "trusted");

  return willRun
    ? []
    : [failed(`Codex skips the hooks in ${file}, since they are not trusted or are turned off.`, fix)];
}

/** Uses the `hooks/list` method of Codex's app server. */
async function listHooks(root: string, env: Environment): Promise<z.infer<typeof listedHook>[] | undefined> {
  const server = spawn("codex", ["app-server"], {
    cwd: root,
    env,
    stdio: ["pipe", "pipe", "ignore"],
    timeout: timeoutMs,
  });
  const messages = [
    { id: "start", method: "initialize", params: { clientInfo: { name: "proviso", version: "1" } } },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [root] } },
  ];

  // If it does not start, its output ends with no reply.
  server.on("error", () => {});
  server.stdin
    .on("error", () => {})
    .write(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));

  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const { data } = reply.safeParse(parseJson(line));
      if (data) return listing.safeParse(data.result).data?.data.flatMap(({ hooks }) => hooks);
    }
    return undefined;
  } finally {
    server.stdin.end();
  }
}
