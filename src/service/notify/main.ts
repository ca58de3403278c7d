// The notifier process that project/notify/announce.ts starts. Nobody reads its output, so it leaves a failure where
// the inbox shows it.
import { errorMessage } from "../../core/error.ts";
import { saveNotifyFailures } from "../../project/notify/sent.ts";
import { openWorkspace } from "../../project/workspace.ts";
import { notifyOfWaits } from "./notify.ts";

const [file = "", dir = "", run = ""] = process.argv.slice(2);
const ws = openWorkspace({ dir, warn: () => {} });

void notifyOfWaits(ws, file, run)
  .catch((error: unknown) => saveNotifyFailures(ws.home, [errorMessage(error).replace(/\s*\n\s*/g, " ")]))
  .finally(() => ws.close());
