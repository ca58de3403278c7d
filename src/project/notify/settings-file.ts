// Where the user's own settings are. They are never read from the project, which an agent can edit.
import { isAbsolute, join } from "node:path";
import type { Environment } from "../../core/actor.ts";

/** The places of the settings file. Only the first is read. A relative folder is ignored, as XDG requires. */
export function listSettingsFiles({ XDG_CONFIG_HOME, HOME }: Environment): string[] {
  return [XDG_CONFIG_HOME, HOME && join(HOME, ".config")].flatMap((folder) =>
    folder && isAbsolute(folder) ? join(folder, "proviso", "settings.yaml") : [],
  );
}
