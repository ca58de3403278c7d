// The context that every command receives.
import { resolve } from "node:path";
import { detectActor, type Environment, parseActorKind } from "../core/actor.ts";
import { findProject } from "../project/locate.ts";
import type { Workspace } from "../project/workspace.ts";
import type { HttpClient } from "./remote/http-client.ts";
import { createLocalClient, type RunsClient } from "./runs-client.ts";
import { Screen } from "./terminal/screen.ts";
import type { Style } from "./terminal/style.ts";

/** One run of the `proviso` command: its global flags, its output streams, and the workspace once opened. */
export class Invocation {
  readonly out = new Screen(process.stdout, process.env);
  json = false;
  /** The folder given with `-C`, or the current one. */
  startDir = ".";
  /** The address given with `--server`, or in the environment. */
  server = process.env.PROVISO_SERVER || undefined;
  #err: Screen | undefined;
  #workspace: Workspace | undefined;

  get err(): Screen {
    this.#err ??= new Screen(process.stderr, process.env);
    return this.#err;
  }

  /** Where messages for a person go: standard error under `--json`, so that the output stays JSON. */
  get notes(): Screen {
    return this.json ? this.err : this.out;
  }

  /** A path that the user typed. As with git, it is relative to `-C`. */
  path(typed = "."): string {
    return resolve(this.startDir, typed);
  }

  /** Opens the project in `dir`, or else the one around the starting folder. */
  async open(dir?: string, env?: Environment): Promise<Workspace> {
    const { openWorkspace } = await import("../project/workspace.ts");

    const warn = (message: string) => this.err.lines([`Warning: ${message}`]);

    this.#workspace = openWorkspace({ dir: dir ?? findProject(this.path()), env, warn });
    return this.#workspace;
  }

  /** `undefined` unless a server was named. */
  async client(): Promise<HttpClient | undefined> {
    if (this.server === undefined) return undefined;

    const { HttpClient } = await import("./remote/http-client.ts");
    return new HttpClient(this.server, process.env.PROVISO_TOKEN);
  }

  /** The runs of the server that was named, or else those of the project here. */
  async runs(): Promise<RunsClient> {
    const client = await this.client();
    if (!client) return createLocalClient((dir) => this.open(dir), this.path());

    const { createRemoteClient } = await import("./remote/runs-client.ts");
    const needsFlag = this.server !== process.env.PROVISO_SERVER;

    return createRemoteClient(client, needsFlag ? client.url : undefined);
  }

  canPrompt(): boolean {
    return (
      !this.json &&
      this.out.isTerminal &&
      process.stdin.isTTY &&
      parseActorKind(detectActor(process.env)) === "human"
    );
  }

  /** Warns if the project has records that are not in the store in use. */
  async warnAboutStore(): Promise<void> {
    const caveat = this.#workspace?.findStoreWarning();
    if (caveat) await this.err.lines([caveat]);
  }

  async show<View>(view: View, render: (view: View, style: Style) => readonly string[]): Promise<void> {
    await this.warnAboutStore();

    return this.json ? this.out.json(view) : this.out.lines(render(view, this.out));
  }

  async close(): Promise<void> {
    await this.#workspace?.close();
  }
}
