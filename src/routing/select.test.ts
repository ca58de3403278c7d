import fc from "fast-check";
import { expect, test } from "vitest";
import { findPolicyViolation } from "./policy.ts";
import { selectAgent } from "./select.ts";

const names = ["a", "b", "c", "d"];
const yes = { is: "yes" };
const finding = fc.constantFrom(yes, yes, yes, { is: "no", why: "no" }, { is: "unknown", why: "unknown" });
const maybeName = fc.option(fc.constantFrom(...names), { nil: undefined });
const candidate = fc.record({
  agent: fc.constantFrom(...names),
  scopes: fc.option(fc.subarray(["workflow", "direct"]), { nil: undefined, freq: 2 }),
  capabilities: fc.subarray(["edit", "vision"]),
  available: finding,
  credential: finding,
  quota: fc.constantFrom("yes", "no", "unknown"),
});
const request = fc.record({
  candidates: fc.uniqueArray(candidate, { selector: ({ agent }) => agent }),
  scope: fc.constantFrom("workflow", "direct"),
  needs: fc.subarray(["edit"]),
  chosen: maybeName,
  adopted: maybeName,
  unstarted: fc.subarray(names, { maxLength: 1 }).map((some) => new Map(some.map((name) => [name, "gone"]))),
});
const holds = (check) => fc.assert(fc.property(request, check), { seed: 5, numRuns: 2000 });

const fits = (one, { scope, needs }) =>
  (one.scopes ?? [scope]).includes(scope) &&
  needs.every((need) => one.capabilities.includes(need)) &&
  one.available === yes &&
  one.credential === yes &&
  one.quota !== "no";

test("the user's choice comes first, then a fit default, then the first that is fit, or else no one", () => {
  const bases = new Set();

  holds((given) => {
    const startable = given.candidates.filter(({ agent }) => !given.unstarted.has(agent));
    const fit = startable.filter((one) => fits(one, given)).map(({ agent }) => agent);
    const { agent, basis } = selectAgent(given);
    bases.add(basis);

    if (startable.some((one) => one.agent === given.chosen))
      expect([agent, basis]).toEqual([given.chosen, "user-configured"]);
    else if (fit.includes(given.adopted))
      expect([agent, basis]).toEqual([given.adopted, "adopted-default-comparable-outcome"]);
    else expect([agent, basis]).toEqual([fit[0], fit[0] && "candidate-policy"]);
  });

  expect(bases.size).toBe(4);
});

test("the agent is never among the excluded, and with no agent everyone is", () => {
  holds((given) => {
    const selection = selectAgent(given);
    const excluded = selection.excluded.map(({ agent }) => agent);

    expect(new Set(excluded).size).toBe(excluded.length);
    expect(excluded).not.toContain(selection.agent);
    if (!selection.agent)
      expect(excluded).toEqual(expect.arrayContaining(given.candidates.map((one) => one.agent)));
  });
});

test("a fallback is promised exactly when another agent would be selected", () => {
  holds((given) => {
    const first = selectAgent(given);
    if (!first.agent) return;

    const next = selectAgent({ ...given, unstarted: new Map([...given.unstarted, [first.agent, "gone"]]) });
    expect(first.fallback).toBe(next.agent !== undefined);
  });
});

test("the reason is the first check that fails, in the order of the policy", () => {
  const no = { is: "no", why: "no" };
  const mends = [
    {},
    { scopes: ["workflow"] },
    { capabilities: ["edit"] },
    { available: yes },
    { credential: yes },
  ];
  const one = {
    agent: "a",
    scopes: ["direct"],
    capabilities: [],
    available: no,
    credential: no,
    quota: "no",
  };

  expect(
    [...mends, { quota: "unknown" }].map(
      (mend) =>
        findPolicyViolation(Object.assign(one, mend), { scope: "workflow", needs: ["edit"] })?.split(":")[0],
    ),
  ).toEqual(["scope", "capability", "availability", "credential", "quota", undefined]);
});
