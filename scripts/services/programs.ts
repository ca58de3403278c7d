import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { systemErrorCode } from "../../src/core/error.ts";

/** The program's path, from PATH or else from `folders`. */
export function findProgram(name: string, folders: readonly string[] = []): string | undefined {
  return [...(process.env.PATH ?? "").split(delimiter), ...folders]
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/**
 * A loopback port that was free a moment ago. It is below those that the system hands to connections, one of
 * which could otherwise take it before its server starts, or while that restarts.
 */
export async function freePort(): Promise<number> {
  const port = randomInt(10_240, 32_768);
  const server = createServer().listen(port, "127.0.0.1");

  try {
    await once(server, "listening");
  } catch (error) {
    if (systemErrorCode(error) === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");

  return port;
}
