// The `Workspace` that every use case in this folder takes: a project's folder, its store and the actor. The
// store and the context providers are opened only when first used.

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
import { openWorkingTree } from "../subjects/snapshot/working-tree.ts";
import { findSecretValues } from "../workflow/environment.ts";
import type { Plan } from "../workflow/plan.ts";
import { createContextHosts } from "./context/hosts.ts";
import { homeName } from "./locate.ts";
import { noteDatabase, openProjectStore } from "./storage/open.ts";
import { findStoreWarning } from "./storage/warning.ts";

export interface WorkspaceOptions {
  readonly dir: string;
  readonly handlers?: Readonly<Record<string, Handler>>;
  /**
   * The environment that steps inherit, by default this process's. The store is always chosen by this
   * process's.
   */
  readonly env?: Environment;
  /** Shows the user a warning. The default is `process.emitWarning`. */
  warn?(message: string): unknown;
}

/** A project, as one actor works in it. Every use case takes one. */
export interface Workspace {
  readonly dir: string;
  readonly actor: Actor;
  /** Set on a server, where the store lists only this tenant's runs. `null` is the default tenant. */
  readonly tenant?: string | null;
  readonly env: Environment;
  /**
   * This folder's files. Get a run's files from `getRunFiles`, since it may work in another runner's folder.
   */
  readonly files: Files;
  /** Set by `forDisplay`. Another runner's files then count as unknown, instead of causing an error. */
  readonly isForDisplay?: true;
  /** This and `runner` are valid once the store is open. An embedded store has no runners. */
  isShared(): boolean;
  runner(): string | undefined;
  /** The store, or `undefined` before the project's first run. This never creates one. */
  store(): Promise<Store | undefined>;
  /** What the engine needs to drive a run. This creates the store if there is none. */
  site(): Promise<Site>;
  /** The host of a workflow's context providers. */
  context(plan: Pick<Plan, "providers" | "secrets">): Promise<ContextHost>;
  /** A warning for the user if the project has records in a store other than the one in use. */
  findStoreWarning(): string | undefined;
  close(): Promise<void>;
}

export function openWorkspace(options: WorkspaceOptions): Workspace {
  const dir = resolve(options.dir);
  const home = join(dir, homeName);
  const { env = process.env, warn = (message) => process.emitWarning(message) } = options;
  const actor = actorOf(env);
  const files = openWorkingTree(dir);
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
      .then(({ assertStoreCopied }) => assertStoreCopied(home, store))
      .then(() => noteDatabase(home, shared.database.place));
    await vetted.catch((error: unknown) => {
      vetted = undefined;
      throw error;
    });

    return store;
  };

  const hosts = createContextHosts({
    dir,
    home,
    env,
    store: () => getCurrentStore({ store: () => open(false) }),
  });

  return {
    context: hosts.getHost,
    findStoreWarning: () => findStoreWarning(home),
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
      context: hosts.getHost,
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

/**
 * The store, for an answer that permits something. Throws if it was copied elsewhere and may be out of date.
 */
export async function getCurrentStore(ws: Pick<Workspace, "store">): Promise<Store | undefined> {
  const store = await ws.store();
  store?.demandCurrent?.();

  return store;
}

export function createPlanMasker({ env }: Workspace, plan: Plan): Masker {
  const unset = plan.secrets.filter((name) => !own(env, name));

  return masker(findSecretValues(env, plan), unset);
}

/** Throws unless the actor is a person. The error tells them to ask a person to run `command`. */
export function assertHuman({ actor }: Workspace, action: string, command: string): void {
  if (kindOfActor(actor) === "human") return;

  throw new ProvisoError(
    "ACTOR_NOT_PERMITTED",
    `${actor} may not ${action}. Ask a person to run \`${command}\` in a terminal of their own.`,
  );
}
