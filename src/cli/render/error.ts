// Renders an error with its code, and the problems that it found in files.
import type { LocatedDiagnostic, ProvisoError } from "../../core/error.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";

export function renderError({ code, message, problems }: ProvisoError, style: Style): string[] {
  const [first = "", ...rest] = message.split("\n");
  const notInMessage = problems.filter((problem) => !message.includes(problem.message));

  return [
    `${style.paint("red", "✗")} ${escapeForTerminal(first)} ${style.paint("dim", `[${code}]`)}`,
    ...[...rest, ...notInMessage.map(describeProblem)].map(
      (line) => `${style.paint("dim", "│")} ${escapeForTerminal(line)}`,
    ),
  ];
}

/** In the form that editors and terminals turn into a link. */
export function describeProblem({ file, line, column, message }: LocatedDiagnostic): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");

  return place === "" ? message : `${place}: ${message}`;
}
