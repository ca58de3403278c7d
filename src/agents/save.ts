import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { messageOf, systemCodeOf } from "../core/error.ts";
import { syncFolder } from "../store/files.ts";

type Place = { readonly path: string } | { readonly fault: string };

/** The real file that `name` leads to, if a reply may be saved there. */
export function placeOf(dir: string, name: string): Place {
  try {
    const path = realPathOf(resolve(dir, name));
    const parts = relative(fs.realpathSync.native(dir), path).split(sep);

    if (parts[0] === "..") return refusal(name, "it leads outside the project");
    if (parts.some((part) => /^\.(git|proviso)$/i.test(part))) {
      return refusal(name, "it leads into .git or .proviso");
    }

    const isFile = !name.endsWith("/") && (fs.statSync(path, { throwIfNoEntry: false })?.isFile() ?? true);

    return isFile ? { path } : refusal(name, "it is no regular file");
  } catch (error) {
    return refusal(name, systemCodeOf(error) ?? messageOf(error));
  }
}

/** Replaces the file at once, or says why not. The agent may have made links, so its place is found anew. */
export function saveReply(dir: string, name: string, text: string): string | undefined {
  const place = placeOf(dir, name);
  if ("fault" in place) return place.fault;

  const folder = dirname(place.path);
  const draft = join(folder, `.proviso-${randomUUID()}`);

  try {
    fs.mkdirSync(folder, { recursive: true });
    const old = fs.statSync(place.path, { throwIfNoEntry: false });

    fs.writeFileSync(draft, text, { flag: "wx", flush: true, mode: old?.mode });
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, place.path);
    syncFolder(folder);

    return undefined;
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    return refusal(name, systemCodeOf(error) ?? messageOf(error)).fault;
  }
}

/** Follows links as far as the path exists. A link that leads nowhere throws. */
function realPathOf(path: string): string {
  return fs.lstatSync(path, { throwIfNoEntry: false })
    ? fs.realpathSync.native(path)
    : join(realPathOf(dirname(path)), basename(path));
}

function refusal(name: string, why: string): { readonly fault: string } {
  return { fault: `the reply cannot be saved as ${JSON.stringify(name)}: ${why}` };
}
