import { Command } from "commander";
import { errorMessage } from "../../src/core/error.ts";
import { type Answer, memoryCap, Site } from "./site.ts";
import { disagreementsWith, figures, page } from "./stated.ts";
import type { Trial } from "./trial.ts";
import { trials } from "./trials/all.ts";
import { untried } from "./untried.ts";

const flags = new Command("npm run limits --")
  .option("--only <pattern>", "try only the limits whose names match", "")
  .option("--near", "in place of ten times the usual size, bring four fifths of the limit")
  .option("--patience <seconds>", "how long a refusal may take", Number, 5)
  .parse()
  .opts<{ only: string; near?: true; patience: number }>();

const crash = /\n\s+at .*:\d+:\d+|INTERNAL|RangeError|FATAL ERROR|bad_alloc|SIG[A-Z]+$/;

async function inSite(bring: (site: Site) => Promise<Answer>): Promise<Answer> {
  const site = new Site();

  try {
    return await bring(site);
  } catch (error) {
    return { accepted: false, text: `No answer: ${errorMessage(error)}`, ms: 0 };
  } finally {
    site.remove();
  }
}

function faultOfRefusal(
  { accepted, text, ms }: Answer,
  { refusal, waits, works }: Trial,
  most: number,
): string | undefined {
  if (accepted) return "is accepted";
  if (crash.test(text)) return "crashes";
  if (!refusal.test(text)) return `is refused without ${refusal}`;

  return ms > flags.patience * (works ? 6000 : 1000) + (waits ? most : 0)
    ? "is refused too slowly"
    : undefined;
}

async function holds(trial: Trial): Promise<boolean> {
  const { most, text } = figures[trial.limit];
  const size = flags.near && !trial.waits ? Math.floor(most * 0.8) : trial.usual * 10;
  const within = await inSite((site) => trial.bring(size, site));
  const past = await inSite((site) => trial.bring(most + 1, site));

  const faults = [
    { size, answer: within, fault: within.accepted ? undefined : "is not accepted" },
    { size: most + 1, answer: past, fault: faultOfRefusal(past, trial, most) },
  ].filter(({ fault }) => fault);

  const seconds = [within, past].map(({ ms }) => `${(ms / 1000).toFixed(1)} s`.padStart(7)).join("");
  console.log(`${faults.length > 0 ? "FAIL" : "ok  "}${seconds}  ${trial.limit}: ${text}`);
  for (const each of faults) console.log(`      ${each.size} ${each.fault}: ${excerptOf(each.answer.text)}`);

  return faults.length === 0;
}

function excerptOf(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/(.)\1{20,}/g, "$1…")
    .slice(0, 900);
}

const greedy = await inSite((site) => site.exec([process.execPath, "-e", `Buffer.alloc(${memoryCap})`]));
const faults = [
  ...disagreementsWith(page),
  ...(greedy.accepted ? ["This system does not enforce the memory cap."] : []),
];
const isChosen = (limit: string): boolean => new RegExp(flags.only).test(limit);
const chosen = trials.filter(({ limit }) => isChosen(limit));
let failed = 0;

console.log(
  [...faults, `Each process may hold ${memoryCap / 2 ** 20} MiB.`, "     within   past"].join("\n"),
);
for (const trial of chosen) failed += Number(!(await holds(trial)));

for (const [limit, { test, why }] of Object.entries(untried).filter(([name]) => isChosen(name))) {
  console.log(`${"not tried".padEnd(18)}  ${limit}: ${test ? `${test} goes past it` : why}`);
}

console.log(`${chosen.length} limits tried and ${failed} failed, in ${Math.round(process.uptime())} s.`);
process.exitCode = chosen.length > 0 && failed + faults.length === 0 ? 0 : 1;
