import { relative } from "node:path";
import type { initProject } from "../../project/admin/init/init.ts";
import type { checkFile } from "../../project/queries/check.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked, renderNext } from "./marks.ts";
import { count } from "./units.ts";

export function renderInit(
  { file, detected }: Awaited<ReturnType<typeof initProject>>,
  style: Style,
): string[] {
  const found = detected.length > 0 ? ` for ${detected.join(", ")}` : "";

  return [
    marked("passed", `Wrote ${relative(".", file)}${found}. Read it, and make it yours.`, style),
    ...renderNext(["proviso run"], style),
  ];
}

export function renderCheck(view: Awaited<ReturnType<typeof checkFile>>, style: Style): string[] {
  if ("card" in view) {
    const { kind, name, version } = view.card;
    return [
      marked("passed", `${relative(".", view.file)} is valid: ${kind} ${name} ${version}.`, style),
      style.paint("dim", `  digest ${view.digest}`),
    ];
  }

  const contents = `${view.workflow} has ${count(view.steps, "step")} and ${count(view.gates, "gate")}`;

  return [
    marked("passed", `${relative(".", view.file)} is valid: ${contents}.`, style),
    style.paint("dim", `  plan ${visible(view.plan)}`),
  ];
}
