import { posix } from "node:path";
import { unzip } from "../zip.ts";
import { type Each, type Element, parseXml } from "./xml.ts";

/** One XML file of an Office package. Parts are found by their relationships, never by their names. */
export interface Part {
  read(each?: Each): Element;
  /** The first related part of this type, such as `sharedStrings`. */
  ofType(type: string): Part | undefined;
  withId(id: string | undefined): Part;
}

type Files = ReadonlyMap<string, Uint8Array>;

/** The main part and its root element, which must be named `rootName`. */
export async function openPackage(
  bytes: Uint8Array,
  rootName: string,
): Promise<{ main: Part; root: Element }> {
  const files = new Map((await unzip(bytes)).map((entry) => [`/${entry.path.toLowerCase()}`, entry.bytes]));
  const main = partAt(files, "/").ofType("officeDocument");
  const root = main?.read();
  if (main === undefined || root?.name !== rootName) throw new Error(`it holds no ${rootName}`);

  return { main, root };
}

function partAt(files: Files, path: string): Part {
  const folder = posix.dirname(path);
  const listing = files.get(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));
  const relationships = listing ? parseXml(listing).children.map(({ attributes }) => attributes) : [];
  const follow = (target = "") => partAt(files, posix.resolve(folder, target).toLowerCase());

  return {
    read(each) {
      const bytes = files.get(path);
      if (bytes === undefined) throw new Error(`its part ${path} is missing`);

      return parseXml(bytes, each);
    },

    ofType(type) {
      const found = relationships.find(({ Type }) => Type?.endsWith(`/${type}`));

      return found && follow(found.Target);
    },

    withId(id) {
      const found = relationships.find(({ Id }) => Id === id);
      if (found === undefined) throw new Error(`${path} points to a part that is missing`);

      return follow(found.Target);
    },
  };
}
