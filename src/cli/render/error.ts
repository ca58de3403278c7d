import type { Problem, ProvisoError } from "../../core/error.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";

export function renderError({ code, message, problems }: ProvisoError, style: Style): string[] {
  const [first = "", ...rest] = message.split("\n");
  const untold = problems.filter((problem) => !message.includes(problem.message));

  return [
    `${style.paint("red", "✗")} ${visible(first)} ${style.paint("dim", `[${code}]`)}`,
    ...[...rest, ...untold.map(describeProblem)].map((line) => `${style.paint("dim", "│")} ${visible(line)}`),
  ];
}

/** In the form that editors and terminals turn into a link. */
export function describeProblem({ file, line, column, message }: Problem): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");

  return place === "" ? message : `${place}: ${message}`;
}
