import { InvalidArgumentError } from "commander";
import { type Definition, exitCodes } from "../command.ts";
import { untilInterrupted } from "../daemon.ts";
import { filled, portNumber } from "../flags.ts";
import { abortOnInterrupt } from "../interrupt.ts";

interface ServeFlags {
  readonly port?: number;
  readonly host?: string;
  readonly url?: string;
  readonly allowOrigin?: string[];
  readonly notify?: string;
  readonly open?: boolean;
}

const defaultPort = 7420;

export const serve: Definition<ServeFlags, []> = {
  name: "serve",
  summary: "serve the review page, the verification API and this project's runs over HTTP",
  examples: [
    ["serve", `listen on 127.0.0.1:${defaultPort}`],
    ["serve --open", "sign in to the review page, in a browser"],
    ["serve --host 0.0.0.0 --url https://proviso.example.com", "serve a team, behind a proxy that does TLS"],
  ],
  declare: (command) =>
    command
      .option("--open", "open the review page, signed in by a one-time link")
      .option("--port <port>", `the port, or 0 for any free one (default: ${defaultPort})`, portNumber)
      .option("--host <address>", "the address to listen on (default: 127.0.0.1)", filled)
      .option("--url <url>", "where clients reach it, if not at that address", baseUrl)
      .option("--allow-origin <url>", "an origin that cards' operators may call; repeat it for more", origins)
      .option("--notify <url>", "post here when a run starts to wait", (value) => webUrl(value).href),

  act: (call, { port = defaultPort, host = "127.0.0.1", url, allowOrigin, notify, open }) =>
    untilInterrupted(call, async (ws, logTo) => {
      const { serve } = await import("../../server/serve.ts");
      const { invite } = await import("../../service/sign-in.ts");
      const { openBrowser } = await import("../open-browser.ts");

      const invitation = open ? invite(ws) : undefined;
      const options = { host, port, url, allowedOrigins: allowOrigin, notifyUrl: notify, invitation, logTo };
      const { stop, ...address } = await serve(ws, options);
      const link = invitation && `${address.url}/#code=${invitation.code}`;

      await call.show({ ...address, link }, () => [
        `Serving at ${address.url} until Ctrl-C. Make a token with \`proviso token create\`.`,
        ...(link ? ["This link signs you in, once, within 5 minutes:", link] : []),
      ]);
      if (link) openBrowser(link);

      return stop;
    }),
};

export const mcp: Definition<object, []> = {
  name: "mcp",
  summary: "offer this project to a coding agent, as an MCP server on standard input and output",
  examples: [["mcp -C ~/work/app", "the command to give to the agent's MCP settings"]],
  declare: (command) => command,

  async act(call) {
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { serveMcp } = await import("../../mcp/serve.ts");

    await serveMcp(locateWorkflow(call.path()).dir, abortOnInterrupt());
    return exitCodes.succeeded;
  },
};

function webUrl(value: string): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new InvalidArgumentError("Give an http or https URL.");
  if (url.username || url.password) throw new InvalidArgumentError("Leave the user and password out.");

  return url;
}

function baseUrl(value: string): string {
  const { origin, pathname } = webUrl(value);

  return origin + pathname.replace(/\/+$/, "");
}

function origins(value: string, earlier: string[] = []): string[] {
  const { origin, href } = webUrl(value);
  if (href !== `${origin}/`) throw new InvalidArgumentError(`An origin has no path. Give ${origin}.`);

  return [...earlier, origin];
}
