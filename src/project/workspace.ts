import { join, resolve } from "node:path";
import type { Handler } from "../actions/action.ts";
import type { ContextHost } from "../context/host.ts";
import { type Actor, actorOf, type Environment, kindOfActor } from "../core/actor.ts";
import { ProvisoError } from "../core/error.ts";
import { own } from "../core/json.ts";
import type { Site } from "../engine/drive.ts";
import { type Masker, masker } from "../process/mask.ts";
import type { Store } from "../store/store.ts";
import type { Files } from "../subjects/files.ts";
import { workingTree } from "../subjects/working-tree.ts";
import { findSecretValues } from "../workflow/environment.ts";
import type { Plan } from "../workflow/plan.ts";
import { contextHosts } from "./context/hosts.ts";
import { homeName } from "./locate.ts";
import { caveatOf } from "./storage/caveat.ts";
import { noteDatabase, openProjectStore } from "./storage/open.ts";

export interface WorkspaceOptions {
  readonly dir: string;
  readonly handlers?: Readonly<Record<string, Handler>>;
  /** What steps inherit. The default is this process's own, which names the store in any case. */
  readonly env?: Environment;
  /** Tells the user at once of something that is no error. The default is a warning of the process. */
  warn?(message: string): unknown;
}

/** A project, as one actor works in it. Every use case takes one. */
export interface Workspace {
  readonly dir: string;
  readonly actor: Actor;
  /** Set for a server's principal, whose store lists only its runs. `null` is the default tenant. */
  readonly tenant?: string | null;
  readonly env: Environment;
  /** This folder's own. A run's are had from `filesOf`, since it may work in another. */
  readonly files: Files;
  /** Set by `onlyShowing`. */
  readonly onlyShows?: true;
  /** These two answer for the store once it is open. An embedded one has no runners. */
  isShared(): boolean;
  runner(): string | undefined;
  /** `undefined` until the project's first run: looking creates nothing. */
  store(): Promise<Store | undefined>;
  /** The same project for the engine, with its store created if need be. */
  site(): Promise<Site>;
  /** The host of a workflow's context providers. */
  context(plan: Pick<Plan, "providers" | "secrets">): Promise<ContextHost>;
  /** What a person should know about an answer, if the project has records that it did not come from. */
  caveat(): string | undefined;
  close(): Promise<void>;
}

export function openWorkspace(options: WorkspaceOptions): Workspace {
  const dir = resolve(options.dir);
  const home = join(dir, homeName);
  const { env = process.env, warn = (message) => process.emitWarning(message) } = options;
  const actor = actorOf(env);
  const files = workingTree(dir);
  let opening: Promise<Store | undefined> = Promise.resolve(undefined);
  let opened: Store | undefined;

  const open = (create: boolean): Promise<Store | undefined> => {
    opening = opening
      .catch(() => undefined)
      .then(async (store) => (opened = store ?? (await openProjectStore({ home, actor, create, warn }))));
    return opening;
  };

  let vetted: Promise<void> | undefined;

  const writable = async (): Promise<Store> => {
    const store = (await open(true)) as Store;
    const { shared } = store;
    if (!shared) return store;

    vetted ??= import("./storage/uncopied.ts")
      .then(({ refuseUncopied }) => refuseUncopied(home, store))
      .then(() => noteDatabase(home, shared.database.place));
    await vetted.catch((error: unknown) => {
      vetted = undefined;
      throw error;
    });

    return store;
  };

  const hosts = contextHosts({ dir, home, env, store: () => currentStore({ store: () => open(false) }) });

  return {
    context: hosts.hostOf,
    caveat: () => caveatOf(home),
    dir,
    env,
    files,
    actor,
    isShared: () => opened?.shared !== undefined,
    runner: () => opened?.shared?.runner(),
    store: () => open(false),
    site: async () => ({
      dir,
      home,
      env,
      files,
      context: hosts.hostOf,
      handlers: options.handlers ?? {},
      store: await writable(),
    }),

    async close() {
      await hosts.close();
      const store = await opening.catch(() => undefined);
      opening = Promise.resolve(undefined);
      files.close();
      await store?.close();
    },
  };
}

/** The store, for an answer that permits something. One that was copied away may be out of date, and is refused. */
export async function currentStore(ws: Pick<Workspace, "store">): Promise<Store | undefined> {
  const store = await ws.store();
  store?.demandCurrent?.();

  return store;
}

export function maskerFor({ env }: Workspace, plan: Plan): Masker {
  const unset = plan.secrets.filter((name) => !own(env, name));

  return masker(findSecretValues(env, plan), unset);
}

/** `command` is what a person would type instead. */
export function demandHuman({ actor }: Workspace, deed: string, command: string): void {
  if (kindOfActor(actor) === "human") return;

  throw new ProvisoError(
    "ACTOR_NOT_PERMITTED",
    `${actor} may not ${deed}. Ask a person to run \`${command}\` in a terminal of their own.`,
  );
}
