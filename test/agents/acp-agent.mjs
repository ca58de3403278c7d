// An agent made with the protocol's own SDK. Its one argument is a JSON script.
import { appendFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, methods, ndJsonStream, RequestError } from "@agentclientprotocol/sdk/unstable";

const {
  say = ["Done."],
  tools = [],
  cost,
  usage,
  stopReason = "end_turn",
  after,
} = JSON.parse(process.argv[2]);
const heard = (line) => appendFileSync("heard.txt", `${line}\n`);
const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
let cancelled;

async function prompt({ params: { sessionId, prompt }, client }) {
  const tell = (update) => client.notify(methods.client.session.update, { sessionId, update });
  const speak = (text) => tell({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  heard(prompt[0].text);

  for (const [index, { kind, path }] of tools.entries()) {
    const toolCallId = `call-${index}`;
    await speak("Let me see.");
    await tell({ sessionUpdate: "tool_call", toolCallId, title: kind, kind, locations: path && [{ path }] });

    const request = { sessionId, toolCall: { toolCallId }, options };
    heard((await client.request(methods.client.session.requestPermission, request)).outcome.optionId);
  }

  for (const text of say) await speak(text);
  if (cost) await tell({ sessionUpdate: "usage_update", used: 9999, size: 99_999, cost });

  if (after === "exit") process.exit(0);
  if (after === "throw") throw RequestError.internalError();
  if (after !== "wait") return { stopReason, usage };

  await new Promise((resolve) => {
    cancelled = resolve;
    heard("waiting");
  });
  return { stopReason: "cancelled" };
}

agent({ name: "scripted" })
  .onRequest(methods.agent.initialize, () => ({ protocolVersion: 1 }))
  .onRequest(methods.agent.session.new, () => {
    if (after === "login") throw RequestError.authRequired();
    return { sessionId: "one" };
  })
  .onRequest(methods.agent.session.prompt, prompt)
  .onNotification(methods.agent.session.cancel, () => {
    heard("cancel");
    cancelled?.();
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));

if (after === "linger") setInterval(() => {}, 1000);
