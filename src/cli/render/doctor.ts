// Renders the output of `doctor`.
import type { DoctorView } from "../../hooks/doctor/doctor.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";

export function renderDoctor({ checks }: DoctorView, style: Style): string[] {
  return checks.flatMap((check) => [
    renderStatusLine(check.status, check.message, style),
    ...(check.status === "passed" ? [] : [`  Fix: ${style.paint("cyan", escapeForTerminal(check.fix))}`]),
  ]);
}
