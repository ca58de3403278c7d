// The `Workspace` that every use case in this folder takes: a project's folder, its store and the actor. The
// store and the context providers are opened only when first used.

import { resolve } from "node:path";
import type { Handler } from "../actions/action.ts";
import type { ContextHost } from "../context/host.ts";
import { type Actor, detectActor, type Environment, parseActorKind } from "../core/actor.ts";
import { ProvisoError } from "../core/error.ts";
import { getOwn } from "../core/json.ts";
import { getOrCompute } from "../core/memoize.ts";
import type { EngineDeps } from "../engine/run-context.ts";
import { createMasker, type Masker } from "../process/mask.ts";
import { openStore } from "../store/open.ts";
import { findHome } from "../store/project-home.ts";
import type { Store } from "../store/store.ts";
import type { ProjectFiles } from "../subjects/files.ts";
import { openWorkingTree } from "../subjects/snapshot/working-tree.ts";
import { findSecretValues } from "../workflow/environment.ts";
import type { Plan } from "../workflow/plan.ts";
import { type ContextHosts, createContextHosts } from "./context/hosts.ts";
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
  /** A folder for a throwaway store, in place of the project's. */
  readonly scratchHome?: string;
  /** Shows the user a warning. The default is `process.emitWarning`. */
  warn?(message: string): unknown;
}

/** A project, as one actor works in it. Every use case takes one. */
export interface Workspace {
  readonly dir: string;
  /** The store's folder, which all worktrees share. */
  readonly home: string;
  readonly actor: Actor;
  /** Set on a server, where the store lists only this tenant's runs. `null` is the default tenant. */
  readonly tenant?: string | null;
  readonly env: Environment;
  /**
   * This folder's files. Get a run's from `getRunWorkspace`, since it may work in another worktree or runner.
   */
  readonly files: ProjectFiles;
  /** Set by `forDisplay`. Another runner's files then count as unknown, instead of causing an error. */
  readonly isForDisplay?: true;
  /** This and `runner` are valid once the store is open. An embedded store has no runners. */
  isShared(): boolean;
  runner(): string | undefined;
  /** The store, or `undefined` before the project's first run. This never creates one. */
  store(): Promise<Store | undefined>;
  /** What the engine needs to drive a run. This creates the store if there is none. */
  openEngine(): Promise<EngineDeps>;
  /** The host of a workflow's context providers. */
  context(plan: Pick<Plan, "providers" | "secrets">): Promise<ContextHost>;
  /** The project's folder in another worktree. It is closed with this workspace. */
  openFolder(dir: string): WorkingFolder;
  /** A warning for the user if the project has records in a store other than the one in use. */
  findStoreWarning(): string | undefined;
  close(): Promise<void>;
}

/** The parts of a workspace that differ between worktrees. */
export type WorkingFolder = Pick<Workspace, "dir" | "files" | "context">;

export function openWorkspace(options: WorkspaceOptions): Workspace {
  const dir = resolve(options.dir);
  const { scratchHome } = options;
  const home = scratchHome ?? findHome(dir);
  const { env = process.env, warn = (message) => process.emitWarning(message) } = options;
  const actor = detectActor(env);
  let opening: Promise<Store | undefined> = Promise.resolve(undefined);
  let opened: Store | undefined;

  const connect = (create: boolean): Promise<Store | undefined> =>
    scratchHome ? openStore(home, {}, { create }) : openProjectStore({ dir, home, actor, create, warn });

  const open = (create: boolean): Promise<Store | undefined> => {
    opening = opening
      .catch(() => undefined)
      .then(async (store) => (opened = store ?? (await connect(create))));
    return opening;
  };

  let vetted: Promise<void> | undefined;

  const writable = async (): Promise<Store> => {
    const store = (await open(true)) as Store;
    const { shared } = store;
    if (!shared) return store;

    vetted ??= import("./storage/uncopied.ts")
      .then(({ assertStoreCopied }) => assertStoreCopied(home, store))
      .then(() => noteDatabase({ dir, home }, shared.database.place));
    await vetted.catch((error: unknown) => {
      vetted = undefined;
      throw error;
    });

    return store;
  };

  const folders = new Map<string, { readonly files: ProjectFiles; readonly hosts: ContextHosts }>();
  const store = (): Promise<Store | undefined> => open(false);

  const openFolder = (folder: string): WorkingFolder => {
    const { files, hosts } = getOrCompute(folders, folder, () => ({
      files: openWorkingTree(folder),
      hosts: createContextHosts({ dir: folder, home, env, store: () => getCurrentStore({ store }) }),
    }));

    return { dir: folder, files, context: hosts.getHost };
  };
  const here = openFolder(dir);

  return {
    ...here,
    home,
    openFolder,
    findStoreWarning: () => findStoreWarning(home),
    env,
    actor,
    isShared: () => opened?.shared !== undefined,
    runner: () => opened?.shared?.runner(),
    store,
    openEngine: async () => ({
      ...here,
      home,
      env,
      handlers: options.handlers ?? {},
      store: await writable(),
    }),

    async close() {
      for (const { hosts } of folders.values()) await hosts.close();
      const last = await opening.catch(() => undefined);
      opening = Promise.resolve(undefined);
      for (const { files } of folders.values()) files.close();
      await last?.close();
    },
  };
}

/** The same project, actor and store, with the files of the project's folder in another worktree. */
export function switchFolder(ws: Workspace, dir: string): Workspace {
  if (dir === ws.dir) return ws;

  const folder = ws.openFolder(dir);

  return { ...ws, ...folder, openEngine: async () => ({ ...(await ws.openEngine()), ...folder }) };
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
  const unset = plan.secrets.filter((name) => !getOwn(env, name));

  return createMasker(findSecretValues(env, plan), unset);
}

/** Throws unless the actor is a person. The error tells them to ask a person to run `command`. */
export function assertHuman({ actor }: Workspace, action: string, command: string): void {
  if (parseActorKind(actor) === "human") return;

  throw new ProvisoError(
    "ACTOR_NOT_PERMITTED",
    `${actor} may not ${action}. Ask a person to run \`${command}\` in a terminal of their own.`,
  );
}
