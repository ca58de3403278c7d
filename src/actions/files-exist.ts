// The `files_exist` action: passes if each path is a regular file that is not empty.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { systemErrorCode } from "../core/error.ts";
import { formatList } from "../core/words.ts";
import type { Action } from "../workflow/plan.ts";
import { render } from "../workflow/template.ts";
import type { ActionRunner } from "./action.ts";

export const filesExist: ActionRunner<Extract<Action, { kind: "files_exist" }>> = async (
  { paths },
  { dir, scope },
) => {
  const faults = paths.flatMap((template) => {
    const path = render(template, scope);
    const fault = checkFile(resolve(dir, path));

    return fault ? [`${path} ${fault}`] : [];
  });

  return faults.length > 0
    ? { kind: "complete", fault: formatList(faults) }
    : { kind: "complete", output: "" };
};

function checkFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "is no regular file";

    return stats.size === 0 ? "is empty" : undefined;
  } catch (error) {
    return systemErrorCode(error) === "ENOENT"
      ? "does not exist"
      : `cannot be read (${systemErrorCode(error)})`;
  }
}
