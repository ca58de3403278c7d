// `doctor`'s check of the user's notifications. It sends none.

import { dirname } from "node:path";
import { findNotifyWarning } from "../../project/notify/sent.ts";
import { listSettingsFiles } from "../../project/notify/settings-file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { listChannels } from "../../service/notify/channels.ts";
import { readNotifySettings } from "../../service/notify/settings.ts";
import { type Diagnosis, passed, warning } from "./diagnosis.ts";

export async function checkNotifications({ env, home }: Workspace): Promise<Diagnosis[]> {
  const [file] = listSettingsFiles(env);
  const channels = file === undefined ? [] : listChannels(readNotifySettings(file), dirname(file));
  if (channels.length === 0) return [];

  return [
    findNotifyWarning(home) === undefined
      ? passed(`You are notified by ${channels.map(({ name }) => name).join(", ")}.`)
      : warning("The last notification was not sent.", "proviso notify"),
  ];
}
