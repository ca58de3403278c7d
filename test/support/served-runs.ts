import { until } from "./project.ts";
import type { Server } from "./server.ts";

export const release = {
  name: "release",
  steps: [
    { id: "tests", run: "echo 0123456789", gate: { binds: ["notes.md"] } },
    { id: "review", gate: { binds: ["notes.md"], depends_on: ["tests"], grants: ["publish"] } },
    { id: "publish", requires: "publish", run: "echo $PROVISO_EFFECT_ID >> published" },
  ],
};

/** Its first step notes that it began, and lasts until the file NAME.go exists. */
export function held(name: string, more: object = {}) {
  const run = `echo began >> ${name}.log; until [ -e ${name}.go ]; do sleep 0.05; done`;

  return {
    name,
    steps: [
      { id: "hold", run, ...more },
      { id: "after", run: `echo after >> ${name}.log` },
    ],
  };
}

/** The runs of a server, as the holder of one token has them. */
export function runsOf(server: Server, token: string) {
  const get = (path: string) => server.request("GET", `/v1/runs${path}`, { token });
  const post = (path: string, body: object = {}) =>
    server.request("POST", `/v1/runs${path}`, { token, body });

  async function stopped(run: string) {
    await until(async () => (await get(`/${run}/events?until=stop`)).text.includes("event: end"));
    return (await get(`/${run}`)).json;
  }

  async function start(file?: string): Promise<string> {
    const { status, json, text } = await post("", { file });
    if (status !== 202) throw new Error(text);

    return json.run;
  }

  async function decide(run: string, decision = "approved", gate = "review") {
    const { digest } = (await get(`/${run}/gates/${gate}/diff`)).json;
    return post(`/${run}/gates/${gate}/decisions`, { decision, expect: digest });
  }

  return {
    token,
    get,
    post,
    start,
    stopped,
    decide,
    run: async (file?: string) => stopped(await start(file)),
  };
}
