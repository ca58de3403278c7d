// A server words its advice for someone in the project's folder. This makes it work as typed by a remote user.
import { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";

/** The commands that advice may name, and that a server cannot do. */
const localOnly =
  /^proviso (check|context|gc|hook|init|prove|redact|revoke|serve|store|strategy|token|verify|worker)\b/;

/** Adds `--server` to a command that takes it. `server` is undefined when the environment names it already. */
export function addServerFlag(command: string, server: string | undefined): string {
  if (server === undefined || !command.startsWith("proviso ") || localOnly.test(command)) return command;

  const address = /^[\w:/.%-]+$/.test(server) ? server : `'${server.replaceAll("'", "%27")}'`;

  // The flag goes before a closing shell comment.
  return command.replace(/ {2}# .*$|$/, (comment) => ` --server ${address}${comment}`);
}

export function adaptView<View>(view: View, server: string | undefined): View {
  if (!isObject(view) || !Array.isArray(view.next)) return view;

  // A server resumes a failed run only when it is told to retry.
  const resume = view.status === "failed" ? "proviso resume --retry" : "$&";
  const next = view.next.map((command) =>
    addServerFlag(String(command).replace(/^proviso resume( --retry)?/, resume), server),
  );

  return { ...view, next };
}

export function adaptError(error: unknown, server: string | undefined): unknown {
  if (!(error instanceof ProvisoError)) return error;

  const message = error.message.replace(/(?<=`)proviso [^`]+(?=`)/g, (command) =>
    addServerFlag(command, server),
  );

  return message === error.message ? error : new ProvisoError(error.code, message, error.problems);
}
