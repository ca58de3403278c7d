import { resolve } from "node:path";
import { actorOf, type Environment, kindOfActor } from "../core/actor.ts";
import { findProject } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Client } from "./remote/client.ts";
import { createLocalClient, type RunsClient } from "./runs-client.ts";
import { Screen } from "./terminal/screen.ts";
import type { Style } from "./terminal/style.ts";

/** One use of the command: its global flags, its screens, and the workspace once it needs one. */
export class Invocation {
  readonly out = new Screen(process.stdout, process.env);
  json = false;
  /** The folder given with `-C`, or the current one. */
  start = ".";
  /** The address given with `--server`, or in the environment. */
  server = process.env.PROVISO_SERVER || undefined;
  #err: Screen | undefined;
  #workspace: Workspace | undefined;

  get err(): Screen {
    this.#err ??= new Screen(process.stderr, process.env);
    return this.#err;
  }

  /** Where words for a person go. */
  get notes(): Screen {
    return this.json ? this.err : this.out;
  }

  /** A path that the user typed. As with git, it is relative to `-C`. */
  path(typed = "."): string {
    return resolve(this.start, typed);
  }

  /** Opens the project in `dir`, or else the one around the starting folder. */
  async open(dir?: string, env?: Environment): Promise<Workspace> {
    const { openWorkspace } = await import("../project/workspace.ts");

    const warn = (message: string) => this.err.lines([`Warning: ${message}`]);

    this.#workspace = openWorkspace({ dir: dir ?? findProject(this.path()), env, warn });
    return this.#workspace;
  }

  /** `undefined` unless a server was named. */
  async client(): Promise<Client | undefined> {
    if (this.server === undefined) return undefined;

    const { Client } = await import("./remote/client.ts");
    return new Client(this.server, process.env.PROVISO_TOKEN);
  }

  /** The runs of the server that was named, or else those of the project here. */
  async runs(): Promise<RunsClient> {
    const client = await this.client();
    if (!client) return createLocalClient((dir) => this.open(dir), this.path());

    const { createRemoteClient } = await import("./remote/runs-client.ts");
    const needsFlag = this.server !== process.env.PROVISO_SERVER;

    return createRemoteClient(client, needsFlag ? client.url : undefined);
  }

  mayPrompt(): boolean {
    return (
      !this.json &&
      this.out.isTerminal &&
      process.stdin.isTTY &&
      kindOfActor(actorOf(process.env)) === "human"
    );
  }

  /** Says so if the project has records that its store does not hold. */
  async caution(): Promise<void> {
    const caveat = this.#workspace?.caveat();
    if (caveat) await this.err.lines([caveat]);
  }

  async show<View>(view: View, render: (view: View, style: Style) => readonly string[]): Promise<void> {
    await this.caution();

    return this.json ? this.out.json(view) : this.out.lines(render(view, this.out));
  }

  async close(): Promise<void> {
    await this.#workspace?.close();
  }
}
