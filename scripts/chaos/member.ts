import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Relay } from "../services/relay.ts";

export interface Launch {
  readonly name: string;
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly log: string;
}

/** A server or a worker, which is started again whenever it ends, as a service manager would. */
export class Member {
  readonly name: string;
  /** Its own way to the database. */
  readonly relay: Relay;
  /** How it ended each time that it was up and nobody had killed it. */
  readonly deaths: string[] = [];

  readonly #launch: Launch;
  readonly #life: Promise<void>;
  readonly #abandon = (): void => this.kill();
  #child: ChildProcess | undefined;
  #isUp = false;
  #isRetired = false;

  constructor(launch: Launch, relay: Relay) {
    this.name = launch.name;
    this.relay = relay;
    this.#launch = launch;
    this.#life = this.#live();
    process.on("exit", this.#abandon);
  }

  get isUp(): boolean {
    return this.#isUp;
  }

  kill(): void {
    this.#isUp = false;
    this.#child?.kill("SIGKILL");
  }

  /** Stops the process, and gives the way to let it go on. */
  pause(): () => void {
    const child = this.#child;
    child?.kill("SIGSTOP");

    return () => void child?.kill("SIGCONT");
  }

  async retire(): Promise<void> {
    this.#isRetired = true;
    this.kill();
    await this.#life;
    await this.relay.close();
    process.off("exit", this.#abandon);
  }

  async #live(): Promise<void> {
    const { argv, cwd, env } = this.#launch;

    while (!this.#isRetired) {
      const log = openSync(this.#launch.log, "a");
      this.#child = spawn(process.execPath, argv, { cwd, env, stdio: ["ignore", "pipe", log] });
      closeSync(log);

      // Each command says on standard output that it is up.
      this.#child.stdout?.once("data", () => (this.#isUp = true));
      const [code, signal] = await once(this.#child, "close");
      if (this.#isUp) this.deaths.push(`${this.name} ended by itself with ${signal ?? `exit code ${code}`}`);

      this.#isUp = false;
      await sleep(200);
    }
  }
}
