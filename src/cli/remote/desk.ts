import { buffer } from "node:stream/consumers";
import { ProvisoError } from "../../core/error.ts";
import { withoutRun } from "../../project/queries/authorize.ts";
import type { Sought } from "../../project/queries/find.ts";
import type { RunChoice } from "../../project/runs/select.ts";
import type { AttemptLog, RunSummary, RunView } from "../../project/views.ts";
import type { Desk } from "../desk.ts";
import type { Client, Sending } from "./client.ts";
import { Follower } from "./follower.ts";

/** The runs of a server. It knows a run only by its whole id, so it is first asked which one is meant. */
export function remoteDesk(client: Client): Desk {
  const followers = new Map<string, Follower>();

  function follower(run: string): Follower {
    const found = followers.get(run) ?? new Follower(client, run);
    followers.set(run, found);

    return found;
  }

  async function find({ run: prefix }: RunChoice = {}, sought?: Sought): Promise<string> {
    return (await client.json<{ run: string }>("GET", "/v1/find-run", { query: { prefix, ...sought } })).run;
  }

  const get = <View>(run: string, path: string[], query?: Sending["query"]): Promise<View> =>
    client.json("GET", pathOf(run, ...path), { query });

  const post = <View>(run: string, path: string[], body?: object): Promise<View> =>
    client.json("POST", pathOf(run, ...path), { body });

  return {
    async start(file, { inputs, plan, choose, ...watch }) {
      // A token that cannot follow a run must fail before there is one, or each retry would start another.
      await client.json("GET", "/v1/runs", { query: { limit: 1 } });

      const { run } = await client.json<RunView>("POST", "/v1/runs", {
        body: { file, inputs, plan, choose },
      });
      await follower(run).follow(watch);

      return get(run, []);
    },

    async resume({ choose, retry, ...options }) {
      const run = await find(options);
      await follower(run).catchUp();
      const { status } = await post<RunView>(run, ["resume"], { choose, retry });
      await follower(run).follow(options);

      return get(run, [], { by: status === "succeeded" ? "gates" : undefined });
    },

    async proceed(run, watch) {
      await follower(run).follow(watch);

      return get(run, []);
    },

    status: async (choice) => get(await find(choice), []),
    runs: async (query) => (await client.json<{ runs: RunSummary[] }>("GET", "/v1/runs", { query })).runs,
    why: async (name, choice) => get(await find(choice, { for: "target", name }), ["why", name]),
    diff: async (name, choice) => get(await find(choice, { for: "gate", name }), ["gates", name, "diff"]),
    runToDecide: (name, choice) => find(choice, { for: "decision", name }),
    cancel: async (choice) => post(await find(choice), ["cancel"]),
    spending: async (choice) => get(await find(choice), ["budgets"]),

    async log({ step, ...choice } = {}) {
      const run = await find(choice, step === undefined ? undefined : { for: "step", name: step });
      const { attempts } = await get<{ attempts: Omit<AttemptLog, "output">[] }>(run, ["log"], { step });

      return {
        run,
        attempts: attempts.map((entry) => ({
          ...entry,
          output: () => client.stream(pathOf(run, "log", `${entry.id}`)),
        })),
      };
    },

    async decide(name, decision, { comment, expect, seen, key, ...choice } = {}) {
      if (key !== undefined) {
        throw new ProvisoError(
          "USAGE",
          "A server takes no signed decisions. Use --key in the project's folder, with no server named.",
        );
      }

      const run = await find(choice, { for: "decision", name });
      const digest = expect ?? (await get<RunView>(run, [])).gates.find(({ id }) => id === name)?.digest;

      // A gate with missing subjects has no digest, and the server's refusal names them.
      return post(run, ["gates", name, "decisions"], { decision, comment, seen, expect: digest ?? "none" });
    },

    async authorize(name, { rev, ...choice } = {}) {
      const run = await find(choice, { for: "operation", name }).catch((error: unknown) => {
        const isEmpty = error instanceof ProvisoError && error.code === "RUN_NOT_FOUND" && !choice.run;
        if (!isEmpty) throw error;
      });

      return run === undefined ? withoutRun(name) : get(run, ["authorize", name], { rev });
    },

    resolve: async (name, resolution, { run, ...rest } = {}) =>
      post(await find({ run }, { for: "step", name }), ["steps", name, "resolve"], { resolution, ...rest }),

    answer: async (name, answer, { run, visit } = {}) =>
      post(await find({ run }, { for: "step", name }), ["steps", name, "answer"], { answer, visit }),

    async setBudget(name, { run, max, maxPerCall, maxTokens }) {
      const limits = { max, max_per_call: maxPerCall, max_tokens: maxTokens };

      return post(await find({ run }, { for: "budget", name }), ["budgets", name], limits);
    },

    settle: async (name, { run, ...charge }) =>
      post(await find({ run }, { for: "call", name }), ["calls", name, "settle"], charge),

    audit: async (choice) =>
      choice?.run === undefined ? client.json("GET", "/v1/audit") : get(await find(choice), ["audit"]),

    async export(choice) {
      const run = await find(choice);
      const text = (await buffer(client.stream(pathOf(run, "export")))).toString();

      return { run, lines: text.split("\n").slice(0, -1) };
    },
  };
}

function pathOf(...segments: string[]): string {
  return `/v1/runs/${segments.map(encodeURIComponent).join("/")}`;
}
