// Delivers a notification through a command, a webhook or Slack. Agents choose the names in its text, so the text
// never meets a shell's parser or Slack's markup.
import { spawn } from "node:child_process";
import { errorMessage } from "../../core/error.ts";
import { escapeSlack } from "../outbox/fill.ts";
import type { DeliveryFailure } from "../outbox/retry.ts";
import { send } from "../outbox/send.ts";
import type { NotifySettings } from "./settings.ts";

/** What a webhook is sent, and a command reads on standard input. */
export interface Notification {
  readonly type: "wait" | "test";
  /** The same for every delivery about one wait. */
  readonly id: string;
  readonly message: string;
  readonly link: string;
  /** The folder in which to run `proviso review`. */
  readonly project: string;
  /** The item of the inbox. */
  readonly item?: object;
}

export type ChannelName = keyof typeof senders;

export interface NotifyChannel {
  readonly name: ChannelName;
  /** Makes one attempt. `undefined` means that it was delivered. */
  deliver(notification: Notification): Promise<DeliveryFailure | undefined>;
}

const timeoutMs = 30_000;
/** Slack takes 3,000 characters in a section, and escaping can make one into five. */
const maxSlackText = 590;

const senders = {
  command: runNotifyCommand,
  webhook: post,
  slack: (url: string, notification: Notification) => post(url, formatForSlack(notification)),
};

/** A command runs in `cwd`, which must not be a folder whose files an agent chooses. */
export function listChannels(settings: NotifySettings, cwd: string): NotifyChannel[] {
  return (Object.keys(senders) as ChannelName[]).flatMap((name) => {
    const target = settings[name];

    return target ? { name, deliver: (notification) => senders[name](target, notification, cwd) } : [];
  });
}

function post(url: string, body: object): Promise<DeliveryFailure | undefined> {
  const headers = { "content-type": "application/json" };

  return send({ method: "POST", url, headers, body: JSON.stringify(body), timeoutMs, success: "2xx" });
}

function formatForSlack({ message, link, project }: Notification): object {
  const clean = (text: string): string => escapeSlack([...text].slice(0, maxSlackText).join(""));
  const plain = (text: string): object => ({ type: "plain_text", text: clean(text), emoji: false });

  return {
    text: clean(message),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: "section", text: plain(message) },
      { type: "section", text: { type: "mrkdwn", text: `<${escapeSlack(link)}|Open the review page>` } },
      { type: "context", elements: [plain(`Or run "proviso review" in ${project}`)] },
    ],
  };
}

function runNotifyCommand(
  command: string,
  notification: Notification,
  cwd: string,
): Promise<DeliveryFailure | undefined> {
  const { message, link, project } = notification;
  const env = { ...process.env, PROVISO_MESSAGE: message, PROVISO_LINK: link, PROVISO_PROJECT: project };
  const child = spawn("/bin/sh", ["-c", command], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "ignore", notification.type === "test" ? "inherit" : "ignore"],
  });

  // The command need not read its input.
  child.stdin?.on("error", () => {}).end(`${JSON.stringify(notification)}\n`);

  return new Promise((resolve) => {
    const timer = setTimeout(() => child.pid && process.kill(-child.pid, "SIGKILL"), timeoutMs);
    const settle = (what: string | undefined, mayHaveArrived = false): void => {
      clearTimeout(timer);
      resolve(
        what
          ? { code: "DELIVERY_FAILED", message: `The command ${what}.`, transient: false, mayHaveArrived }
          : undefined,
      );
    };

    child.on("error", (error) => settle(`could not start (${errorMessage(error)})`));
    child.on("exit", (code) => {
      if (code === null) settle(`was killed, or did not end within ${timeoutMs / 1000} s`, true);
      else
        settle(code === 0 ? undefined : `exited ${code}${code === 127 ? ": a program was not found" : ""}`);
    });
  });
}
