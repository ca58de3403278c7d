import { digestOf } from "../core/digest.ts";
import { everyPaced } from "./pace.ts";
import type { Child, Fault, Node, Tracked, Tree } from "./tree.ts";

type Scope = Parameters<Tree["tracked"]>[0];

/** All that an entry asked of a tree. A tree that answers the same gives the entry the same files. */
export interface Trail {
  readonly nodes: string[];
  readonly lists: string[];
  readonly scopes: Scope[];
}

/** A trail's questions, each with a short text for its answer. */
export interface Clues {
  readonly nodes: readonly (readonly [string, string])[];
  readonly lists: readonly (readonly [string, string])[];
  readonly scopes: readonly (readonly [Scope, string])[];
}

/** The same tree, which notes what it is asked. */
export function trailed(tree: Tree, trail: Trail): Tree {
  function noting<Question, Answer>(asked: Question[], ask: (question: Question) => Answer) {
    return (question: Question): Answer => {
      asked.push(question);
      return ask(question);
    };
  }

  return {
    root: tree.root,
    node: noting(trail.nodes, tree.node),
    list: noting(trail.lists, tree.list),
    tracked: noting(trail.scopes, tree.tracked),
    digest: tree.digest,
    read: tree.read,
  };
}

/** The tree must be the one that left the trail, which repeats its answers. */
export async function cluesOf(tree: Tree, { nodes, lists, scopes }: Trail): Promise<Clues> {
  return {
    nodes: Array.from(new Set(nodes), (path) => [path, textOfNode(tree.node(path))]),
    lists: Array.from(new Set(lists), (path) => [path, textOfList(tree.list(path))]),
    scopes: await Promise.all(
      scopes.map(async (scope) => [scope, textOfTracked(await tree.tracked(scope))] as const),
    ),
  };
}

export async function stillHold(tree: Tree, { nodes, lists, scopes }: Clues): Promise<boolean> {
  for (const [scope, text] of scopes) if (textOfTracked(await tree.tracked(scope)) !== text) return false;

  return (
    (await everyPaced(nodes, ([path, text]) => textOfNode(tree.node(path)) === text)) &&
    everyPaced(lists, ([path, text]) => textOfList(tree.list(path)) === text)
  );
}

/** Contents are no clue: those of the files that were found are checked by their stamps. */
function textOfNode(node: Node): string {
  return node.kind === "file" ? node.kind : JSON.stringify(node);
}

function textOfList(list: readonly Child[] | Fault): string {
  if ("reason" in list) return JSON.stringify(list);

  return digestOf(
    list
      .map((child) => (child.isFile() && !child.fault ? child.name : `${child.name}/${child.fault?.reason}`))
      .join("\0"),
  );
}

function textOfTracked(tracked: Tracked | Fault): string {
  if ("reason" in tracked) return JSON.stringify(tracked);

  return JSON.stringify([tracked.top, digestOf(tracked.paths.join("\0")), ...tracked.faults]);
}
