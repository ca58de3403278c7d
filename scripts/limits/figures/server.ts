import * as nodeHttp from "node:http";
import * as commandsToken from "../../../src/cli/commands/token.ts";
import * as commandsWorker from "../../../src/cli/commands/worker.ts";
import * as reviewContent from "../../../src/project/queries/review/content.ts";
import * as serverLimits from "../../../src/server/limits.ts";
import * as routesEvidence from "../../../src/server/routes/evidence.ts";
import * as runsStreams from "../../../src/server/routes/streams.ts";
import * as bindingsGroups from "../../../src/service/bindings/groups.ts";
import * as bindingsSamples from "../../../src/service/bindings/samples.ts";
import * as checkerPool from "../../../src/service/checker/pool.ts";
import * as checkerTasks from "../../../src/service/checker/tasks.ts";
import * as evidenceLimits from "../../../src/service/evidence/limits.ts";
import * as executionsRetries from "../../../src/service/executions/retries.ts";
import * as outboxRetry from "../../../src/service/outbox/retry.ts";
import * as runsDriver from "../../../src/service/runs/driver.ts";
import * as signIn from "../../../src/service/sign-in.ts";
import * as evidenceNames from "../../../src/store/service/evidence-names.ts";
import { bytes, count, time } from "./figure.ts";

export const serverFigures = {
  "A JSON body, once gzip is inflated": bytes(serverLimits.defaultLimits.bodyBytes),
  "The body of a trace export": bytes(routesEvidence.maxTraceExportBytes),
  Headers: bytes(nodeHttp.maxHeaderSize),
  "Time for the headers": time(serverLimits.defaultLimits.headersMs),
  "Time for each further 64 KiB of a body": time(serverLimits.defaultLimits.paceMs),
  "A token's requests in flight": count(serverLimits.defaultLimits.inFlight),
  "Their JSON together": bytes(serverLimits.defaultLimits.inFlightBytes),
  "A token's requests in a burst": count(serverLimits.defaultLimits.rate.burst),
  "Its requests a second after that": count(serverLimits.defaultLimits.rate.perSecond),
  "An address's requests with no usable token, in a burst": count(
    serverLimits.defaultLimits.unauthenticatedRate.burst,
  ),
  "Those a second after that": count(serverLimits.defaultLimits.unauthenticatedRate.perSecond),
  Connections: count(serverLimits.defaultLimits.connections),

  "An uploaded file, or a trace": bytes(evidenceNames.largestEvidence),
  "The files of one request": bytes(evidenceLimits.largestTotal),
  "Files announced at once": count(routesEvidence.maxAnnouncedFiles),
  "An execution's result": bytes(checkerTasks.largestOutcome),
  "Time of `execute`": time(checkerPool.requestDeadlineMs),
  "Time of one attempt at a queued execution": time(executionsRetries.attemptMs),
  "Checks on threads at once": count(checkerPool.judgingLimits.atOnce),
  "Those of one tenant": count(checkerPool.judgingLimits.perTenant),
  "A tenant's checks that wait": count(checkerPool.judgingLimits.waitingPerTenant),
  "Executions in a group": count(bindingsGroups.maxMembers),
  "Their inputs together": bytes(bindingsGroups.maxBytes),
  "Samples in an open window": bytes(bindingsSamples.maxWindowBytes),
  "How far a sample's time may lie ahead": time(bindingsSamples.maxAheadMs),
  "Time of one attempt at a delivery": time(outboxRetry.longestAttemptMs),
  "Runs that one process drives at once": count(runsDriver.maxDrivenRuns),
  "Runs that it has in hand": count(runsDriver.maxActiveRuns),
  "`?tail` of a log": bytes(runsStreams.maxTailBytes),
  "A subject whose patch is served": bytes(reviewContent.maxPatchedBytes),
  "A subject whose content is served": bytes(reviewContent.maxServedBytes),
  "A worker's `--concurrency`": count(commandsWorker.maxConcurrency),
  "Lifetime of a token": time(commandsToken.maxLifetimeMs),
  "Lifetime of the link that `serve --open` makes": time(signIn.codeLifetimeMs),
  "Lifetime of that sign-in": time(signIn.tokenLifetimeMs),
};
