// Adds an operation to a copy of the source, as a contributor would, builds that, and calls it at every front door.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect } from "vitest";
import { type Scratch, test, until } from "../support/project.ts";

const root = join(import.meta.dirname, "../..");

const file = `import * as z from "zod";
import { defineOperation } from "./define.ts";
import { count, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ word: text, times: count.default(1) }),
  operands: ["word"],
  output: z.object({ said: z.string() }),
  route: "GET /v1/echo/{word}",
  perform: async (_ws, { word, times }) => ({ said: word.repeat(times) }),
});
`;

const row = `echo: { access: "read", summary: "Repeat a word", load: () => import("./operations/echo.ts") },`;

async function buildWithOperation(source: Scratch): Promise<void> {
  for (const name of ["src", "scripts", "package.json", "tsconfig.json", "tsdown.config.ts"])
    cpSync(join(root, name), source.path(name), { recursive: true });
  symlinkSync(join(root, "node_modules"), source.path("node_modules"));

  const table = "src/project/operations.ts";
  source.write({
    "src/project/operations/echo.ts": file,
    [table]: source.read(table).replace("export const operations = {", `$&\n${row}`),
  });

  const { code, stderr } = await source.exec([source.path("node_modules/.bin/tsdown"), "--no-dts"]);
  expect(code, stderr).toBe(0);
}

test("a new operation reaches every front door from one file and one row", async ({ scratch }) => {
  const source = scratch();
  await buildWithOperation(source);

  const project = scratch({ "proviso.yaml": { name: "plain", steps: [{ id: "one", run: "true" }] } });
  const cli = source.path("dist/cli.cjs");
  const proviso = (words: string, env = {}) =>
    project.exec([process.execPath, cli, ...words.split(" ")], { env });
  const said = { said: "haha" };

  expect((await proviso("--help")).stdout).toMatch(/echo +repeat a word/);
  expect((await proviso("echo ha --times 2")).json).toEqual(said);
  expect((await proviso("echo ha --times many --json")).json.error.code).toBe("USAGE");

  const program = `const project = await (await import(process.argv[1])).open({ dir: "." });
    console.log(JSON.stringify(await project.echo("ha", { times: 2 })));`;
  const library = [process.execPath, "--input-type=module", "-e", program, source.path("dist/index.js")];
  expect((await project.exec(library)).json).toEqual(said);

  const agent = new Client({ name: "test", version: "1" });
  await agent.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cli, "mcp"],
      cwd: project.dir,
      env: project.env,
    }),
  );
  const result = await agent
    .callTool({ name: "echo", arguments: { word: "ha", times: 2 } })
    .finally(() => agent.close());
  expect(result.structuredContent).toEqual(said);

  const { token } = (await proviso("token create --scope runs:read --json")).json;
  const server = project.spawn([process.execPath, cli, "serve", "--json", "--port", "0"]);
  const url = await until(() => /"listening": ?"([^"]+)"/.exec(server.output())?.[1]);
  const get = async (path: string) =>
    (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).json();

  expect(await get("/v1/echo/ha?times=2")).toEqual(said);
  expect(await get("/openapi.json")).toHaveProperty(
    ["paths", "/v1/echo/{word}", "get", "summary"],
    "Repeat a word",
  );
  expect((await proviso(`echo ha --times 2 --server ${url}`, { PROVISO_TOKEN: token })).json).toEqual(said);
});
