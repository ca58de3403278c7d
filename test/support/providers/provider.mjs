// A context provider over stdio that is honest unless told otherwise: node provider.mjs [MODE...] [OPTION...]
//   --state FILE  JSON, read for each request: { docs: { ID: CONTENT }, modes: [MODE], name, scopes }
//   --log FILE    gets each line that it receives
//   --pids FILE   gets the id of each of its processes
// The modes are in answers.mjs (what it says) and below (how it behaves). The name of a conformance
// check is a mode that fails that check.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { answer } from "./answers.mjs";

const text = { type: "string" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { state: text, log: text, pids: text },
});

function stateNow() {
  const state = values.state ? JSON.parse(readFileSync(values.state, "utf8")) : {};

  return { ...state, modes: [...positionals, ...(state.modes ?? [])] };
}

const has = (mode) => stateNow().modes.includes(mode);
const note = (file, line) => file && appendFileSync(file, `${line}\n`);
const stay = () => setTimeout(() => process.exit(), 120_000);

function flood(stream, piece) {
  const more = () => stream.write(piece, (error) => error || setImmediate(more));
  more();
}

function die() {
  console.error(`Error: out of order ${process.env.SECRET ?? ""}`);
  process.exit(3);
}

function respond(line) {
  note(values.log, line);

  let request;
  try {
    request = JSON.parse(line);
  } catch {
    if (has("malformed-input-tolerance")) die();
  }

  if (request?.type === "shutdown") return has("shutdown-clean") || has("stubborn") ? stay() : process.exit();
  if (has(`hang-${request?.type}`)) return;
  if (has(`die-${request?.type}`)) die();

  if (request?.type !== "handshake") {
    if (has("garbage")) return console.log("Listening on \u001b[1mstdin");
    if (has("flood-stdout")) return flood(process.stdout, "x".repeat(65_536));
    if (has("flood-notifications")) return flood(process.stdout, '{"type":"acme:tick"}\n'.repeat(1000));
  }

  const reply = `${JSON.stringify(answer(request, stateNow()))}\n`;
  if (has("chatty")) process.stdout.write('\r\n{"type":"acme:progress"}\r\n');
  process.stdout.write(has("twice") && request.type === "verify" ? reply + reply : reply);
}

note(values.pids, process.pid);
if (has("flood-stderr")) flood(process.stderr, "log ".repeat(16_384));
if (has("stubborn")) {
  process.on("SIGTERM", () => {});
  stay();
}

for (const mode of ["child", "detached-child"].filter(has)) {
  const child = spawn("sleep", ["120"], { stdio: "inherit", detached: mode === "detached-child" });
  note(values.pids, child.pid);
  child.unref();
}

createInterface({ input: process.stdin }).on("line", respond);
