import { type MessagePort, parentPort } from "node:worker_threads";
import type { CallAccount } from "../../agents/budgeted-calls.ts";
import type { Holdings } from "../evidence/holdings.ts";
import { jobs } from "./jobs.ts";
import {
  type Answer,
  answerOf,
  type FromChecker,
  type Requests,
  type ToChecker,
  valueIn,
} from "./protocol.ts";
import { pack, type Transfer, unpack } from "./transfer.ts";

const port = parentPort as MessagePort;
const send = (message: FromChecker): void => port.postMessage(pack(message));

let stop = new AbortController();
let lastId = 0;
const receivers = new Map<number, (answer: Answer) => void>();

function asking<Method extends keyof Requests>(method: Method): Requests[Method] {
  const ask = (argument: unknown) =>
    new Promise<Answer>((resolve) => {
      receivers.set(++lastId, resolve);
      send({ kind: "ask", id: lastId, method, argument });
    }).then(valueIn);

  return ask as Requests[Method];
}

const holdings: Holdings = {
  card: asking("card"),
  sizeOf: asking("sizeOf"),
  read: asking("read"),
  spans: asking("spans"),
};

const account: CallAccount = { reserve: asking("reserve"), settle: asking("settle") };

port.on("message", async (sent: Transfer<ToChecker>) => {
  const message = unpack(sent);
  if (message.kind === "held") {
    receivers.get(message.id)?.(message.answer);
    receivers.delete(message.id);
    return;
  }
  if (message.kind === "stop") return stop.abort();

  stop = new AbortController();
  send({
    kind: "done",
    answer: await answerOf(jobs[message.name](message.input as never, holdings, stop.signal, account)),
  });
});
