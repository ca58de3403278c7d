// Loads the file tree of a commit, including its submodules.

import { existsSync, lstatSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type FileFault, fileFault, folder, nonUtf8Name, type TreeNode } from "../core/file-tree.ts";
import { getOrCompute } from "../core/memoize.ts";
import { childPath } from "../core/paths.ts";
import { type GitBlob, openCheckout, type VirtualCheckout } from "./checkout.ts";
import { notCheckedOut } from "./listing.ts";
import { readGitOutput, runGit, splitRecords } from "./run.ts";
import { isTurnedOff } from "./settings.ts";

/**
 * A commit's files and those of its submodules, keyed by the absolute paths that a checkout would give them.
 */
export interface CommitTree {
  readonly nodes: Map<string, TreeNode>;
  readonly children: Map<string, Set<string>>;
  readonly blobs: Map<string, CommittedBlob>;
  readonly checkouts: VirtualCheckout[];
  /** The mode and object id of each file that was left out. It is in none of the other members. */
  readonly omitted: Map<string, string>;
}

export interface CommittedBlob extends GitBlob {
  readonly checkout: VirtualCheckout;
}

interface TreeEntry extends GitBlob {
  readonly mode: string;
  readonly isGarbled: boolean;
}

const modes = { executable: "100755", link: "120000", submodule: "160000" };

/** Leaves out the files at the paths in `omit`. */
export async function readCommit(
  top: string,
  id: string,
  omit?: ReadonlyMap<string, unknown>,
): Promise<CommitTree | FileFault> {
  const commit: CommitTree = {
    nodes: new Map(),
    children: new Map(),
    blobs: new Map(),
    checkouts: [],
    omitted: new Map(),
  };

  return (await addRepository(commit, top, id, omit)) ?? commit;
}

async function addRepository(
  commit: CommitTree,
  top: string,
  id: string,
  omit?: ReadonlyMap<string, unknown>,
): Promise<FileFault | undefined> {
  const [items, gitDir] = await Promise.all([
    listTreeEntries(top, id),
    readGitOutput(top, ["rev-parse", "--absolute-git-dir"]),
  ]);
  if ("reason" in items) return items;
  if (typeof gitDir !== "string") return gitDir;

  const small = await readLinksAndAttributes(gitDir, items);
  if ("reason" in small) return small;

  // With `core.symlinks` off, a checkout writes a link as a file that holds its target.
  const writesLinks = small.links.size === 0 || !(await isTurnedOff(top, "core.symlinks"));
  const checkout = openCheckout(gitDir, small.attributes);
  commit.checkouts.push(checkout);
  commit.nodes.set(top, folder);

  for (const item of items) {
    const path = childPath(top, item.name);
    const target = small.links.get(item.name);

    if (omit?.has(path)) {
      commit.omitted.set(path, `${item.mode} ${item.object}`);
      continue;
    }

    addToFolders(commit, top, path);

    if (item.isGarbled || commit.nodes.get(path) === nonUtf8Name) commit.nodes.set(path, nonUtf8Name);
    else if (target !== undefined && (writesLinks || isLinkOnDisk(path)))
      commit.nodes.set(path, { kind: "link", target });
    else if (item.mode === modes.submodule) await addSubmodule(commit, path, item.object);
    else {
      commit.nodes.set(path, { kind: "file", executable: item.mode === modes.executable });
      commit.blobs.set(path, { ...item, checkout });
    }
  }

  return undefined;
}

function isLinkOnDisk(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

async function addSubmodule(commit: CommitTree, path: string, id: string): Promise<void> {
  const problem = existsSync(childPath(path, ".git")) ? await addRepository(commit, path, id) : notCheckedOut;

  if (problem) commit.nodes.set(path, problem);
}

function addToFolders(commit: CommitTree, top: string, path: string): void {
  const parent = dirname(path);

  if (parent !== top && !commit.children.has(parent)) {
    commit.nodes.set(parent, folder);
    addToFolders(commit, top, parent);
  }

  getOrCompute(commit.children, parent, () => new Set()).add(basename(path));
}

async function listTreeEntries(top: string, id: string): Promise<TreeEntry[] | FileFault> {
  const output = await runGit(top, ["ls-tree", "-r", "-z", "--full-tree", id]);
  if ("reason" in output) return output;

  const { records, garbled } = splitRecords(output.stdout);

  const items = records.map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , object = ""] = record.slice(0, tab).split(" ");

    return { mode, object, name: record.slice(tab + 1), isGarbled: garbled.has(record) };
  });

  const escapes = items.some(({ name }) => /(^|\/)\.{0,2}(\/|$)/.test(name));

  return escapes ? fileFault("holds a path that git would refuse to check out") : items;
}

/** Reads the targets of the links and the content of the `.gitattributes` files. */
async function readLinksAndAttributes(
  gitDir: string,
  items: readonly TreeEntry[],
): Promise<{ links: Map<string, string>; attributes: Map<string, Buffer> } | FileFault> {
  const wanted = items.filter(
    ({ mode, name }) =>
      mode === modes.link || (mode !== modes.submodule && basename(name) === ".gitattributes"),
  );
  const plain = openCheckout(gitDir, new Map());
  const read = await Promise.all(wanted.map(async (item) => ({ ...item, bytes: await plain.readAll(item) })));
  const links = new Map<string, string>();
  const attributes = new Map<string, Buffer>();

  plain.close();

  for (const { mode, name, bytes } of read) {
    if ("reason" in bytes) return fileFault(`holds ${name}, which ${bytes.reason}`);

    if (mode === modes.link) links.set(name, bytes.toString());
    else attributes.set(name, bytes);
  }

  return { links, attributes };
}
