import { type MessagePort, parentPort } from "node:worker_threads";
import type { Holdings } from "../evidence/holdings.ts";
import { jobs } from "./jobs.ts";
import { type Answer, answerOf, type FromChecker, type ToChecker, valueIn } from "./protocol.ts";
import { pack, type Transfer, unpack } from "./transfer.ts";

const port = parentPort as MessagePort;
const send = (message: FromChecker): void => port.postMessage(pack(message));

let stop = new AbortController();
let receive: (answer: Answer) => void = () => {};

function asking<Method extends keyof Holdings>(method: Method): Holdings[Method] {
  const ask = (argument: unknown) =>
    new Promise<Answer>((resolve) => {
      receive = resolve;
      send({ kind: "ask", method, argument });
    }).then(valueIn);

  return ask as Holdings[Method];
}

const holdings: Holdings = {
  card: asking("card"),
  sizeOf: asking("sizeOf"),
  read: asking("read"),
  spans: asking("spans"),
};

port.on("message", async (sent: Transfer<ToChecker>) => {
  const message = unpack(sent);
  if (message.kind === "held") return receive(message.answer);
  if (message.kind === "stop") return stop.abort();

  stop = new AbortController();
  send({
    kind: "done",
    answer: await answerOf(jobs[message.name](message.input as never, holdings, stop.signal)),
  });
});
