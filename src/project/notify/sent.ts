// Remembers in the store's folder which notifications were sent, and the last failure to send one.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemErrorCode } from "../../core/error.ts";

/**
 * Takes the sole right to send a notification, before it is sent, so that no race and no crash sends it twice.
 * Returns the function that gives the right back, or `undefined` if it was taken already.
 */
export function claimNotification(home: string, name: string): (() => void) | undefined {
  const path = join(createFolder(home), name);

  try {
    writeFileSync(path, "", { flag: "wx", flush: true });
  } catch (error) {
    if (systemErrorCode(error) === "EEXIST") return undefined;
    throw error;
  }

  return () => rmSync(path, { force: true });
}

/** With no failures, this forgets the earlier ones. */
export function saveNotifyFailures(home: string, failures: readonly string[]): void {
  if (failures.length === 0) rmSync(getFailurePath(home), { force: true });
  else writeFileSync(join(createFolder(home), "failure"), failures.join(" "));
}

export function findNotifyWarning(home: string): string | undefined {
  const path = getFailurePath(home);
  if (!existsSync(path)) return undefined;

  return `A notification was not sent. ${readFileSync(path, "utf8")} Test your settings with \`proviso notify\`.`;
}

function getFailurePath(home: string): string {
  return join(home, "notified", "failure");
}

function createFolder(home: string): string {
  const folder = join(home, "notified");
  mkdirSync(folder, { recursive: true });

  return folder;
}
