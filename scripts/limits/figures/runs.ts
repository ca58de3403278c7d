import * as actionsAction from "../../../src/actions/action.ts";
import * as agentsAdapter from "../../../src/agents/adapter.ts";
import * as agentsEvents from "../../../src/agents/events.ts";
import * as guardedFetch from "../../../src/agents/guarded-fetch.ts";
import * as modelJson from "../../../src/agents/model-json.ts";
import * as agentsTranscript from "../../../src/agents/transcript.ts";
import * as usageFile from "../../../src/agents/usage-file.ts";
import * as filesRank from "../../../src/context/files/rank.ts";
import * as hostExchange from "../../../src/context/host/exchange.ts";
import * as protocolAudit from "../../../src/context/protocol/audit.ts";
import * as protocolMessages from "../../../src/context/protocol/messages.ts";
import * as guardCommands from "../../../src/gates/guard/commands.ts";
import * as guardShell from "../../../src/gates/guard/shell.ts";
import * as hooksInput from "../../../src/hooks/input.ts";
import * as hookLauncher from "../../../src/hooks/install/launcher.ts";
import * as hookSettings from "../../../src/hooks/install/settings-file.ts";
import * as projectComment from "../../../src/project/commands/comment.ts";
import * as projectAudit from "../../../src/project/queries/audit.ts";
import * as checkProof from "../../../src/project/queries/check-proof.ts";
import * as projectDiff from "../../../src/project/queries/diff.ts";
import * as projectCompare from "../../../src/project/queries/review/compare.ts";
import * as projectPatch from "../../../src/project/queries/review/patch.ts";
import * as projectRenames from "../../../src/project/queries/review/renames.ts";
import * as proofsEnvelope from "../../../src/proofs/envelope.ts";
import * as rulesRefresh from "../../../src/rules/refresh.ts";
import * as rulesRoute from "../../../src/rules/route.ts";
import * as sshSigners from "../../../src/signatures/signers.ts";
import * as sqliteDatabase from "../../../src/store/sqlite/database.ts";
import * as subjectsBraces from "../../../src/subjects/glob/braces.ts";
import * as subjectsGlob from "../../../src/subjects/glob/glob.ts";
import * as subjectsItems from "../../../src/subjects/items.ts";
import * as subjectsKeep from "../../../src/subjects/kept-content.ts";
import * as subjectsLocate from "../../../src/subjects/snapshot/resolve-links.ts";
import * as subjectsWalk from "../../../src/subjects/snapshot/walk.ts";
import * as workflowLimits from "../../../src/workflow/limits.ts";
import * as rulesSteps from "../../../src/workflow/rules/steps.ts";
import { bytes, count, time } from "./figure.ts";

export const runFigures = {
  "Workflow file": bytes(workflowLimits.limits.bytes),
  "YAML tokens in it": count(workflowLimits.limits.tokens),
  "Its values, with aliases expanded": count(workflowLimits.limits.values),
  "Its text, with aliases expanded": bytes(workflowLimits.limits.characters),
  "Its levels of nesting": count(workflowLimits.limits.depth),
  "A step's `timeout`": time(rulesSteps.maxTimeoutMs),
  "Signers file": bytes(sshSigners.maxSignersFileBytes),
  "Problems reported at once": count(workflowLimits.limits.problems),

  "A template with its values put in": bytes(workflowLimits.limits.characters),
  "A command's output, as `steps.ID.output`": bytes(actionsAction.maxOutputBytes),
  "Items of `each`": count(subjectsItems.maxItems),
  "A file that lists them": bytes(subjectsItems.maxListFileBytes),
  "`feedback`": bytes(rulesRoute.maxFeedbackLength),
  "Characters in a comment": count(projectComment.maxCommentLength),
  "`$PROVISO_USAGE`": bytes(usageFile.largestReport),
  "Times that one refresh runs a gate again": count(rulesRefresh.maxRefreshes),
  "Wait for SQLite's write lock": time(sqliteDatabase.busyTimeoutMs),

  "Characters in an entry of `binds`": count(subjectsGlob.maxPatternLength),
  "Brace alternatives in an entry": count(subjectsBraces.maxAlternatives),
  "Links in one path": count(subjectsLocate.maxLinks),
  "Folders that an entry reaches through links": count(subjectsWalk.maxLinkedFolders),
  "A file whose content is kept for `diff`": bytes(subjectsKeep.maxKeptBytes),
  "New content kept for one decision": bytes(subjectsKeep.maxBytesPerDecision),
  "Text in one `diff`": bytes(projectDiff.maxDiffLength),
  "Differing lines in one file": count(projectPatch.maxEditLines),
  "Commits that a review lists": count(projectCompare.maxListedCommits),
  "A file that is compared to find a rename with edits": bytes(subjectsKeep.maxKeptBytes),
  "All such files, on each side": bytes(projectRenames.maxComparedBytes),

  "An agent's reply": bytes(agentsAdapter.largestReply),
  "A line that Claude Code, Codex or an ACP agent prints": bytes(agentsEvents.longestLine),
  "Each of the start and the end of a transcript": bytes(agentsTranscript.half),
  "A model's HTTP reply": bytes(guardedFetch.limits.plain),
  "The same, streamed": bytes(guardedFetch.limits.streamed),
  "Levels of nesting in a model's JSON": count(modelJson.deepest),

  "`max_tokens` of a `retrieve`": count(workflowLimits.limits.contextTokens),
  "`max_frames` of a `retrieve`": count(workflowLimits.limits.contextFrames),
  "A message of the protocol": bytes(protocolMessages.maxMessageBytes),
  "Frames that one message asks or answers about": count(protocolMessages.mostIdentities),
  "Characters in a provider's name, version or scope": count(hostExchange.longestLabel),
  "Characters in a frame's id": count(protocolAudit.longestId),
  "Characters in its citation": count(protocolAudit.longestCite),
  "Characters in its URI": count(protocolAudit.longestUri),
  "Distinct terms in a query of the `files` provider": count(filesRank.maxQueryTerms),

  "A hook's input": bytes(hooksInput.maxEventBytes),
  "A Bash command": bytes(hooksInput.maxCommandLength),
  "Its words, counted again under `eval` and `sh -c`": count(guardCommands.maxWords),
  "Its levels of subshells, `eval` and `sh -c`": count(guardShell.maxShellDepth),
  "Seconds for the guard to answer": count(hookLauncher.deadlineSeconds),
  "A coding agent's settings file": bytes(hookSettings.maxSettingsBytes),

  "A line of an export": bytes(projectAudit.maxExportLineBytes),
  "A proof": bytes(checkProof.maxProofBytes),
  "Signatures on a proof": count(proofsEnvelope.mostSignatures),
  "The key file of `prove`": bytes(proofsEnvelope.largestKey),
};
