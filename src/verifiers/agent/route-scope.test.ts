import { expect, test } from "vitest";
import { resolveRouteEndpoint } from "./route.ts";

test("a card may ask a deployment only if its scopes hold direct", () => {
  const ask = (scopes) =>
    resolveRouteEndpoint(
      { provider: "openai", model: "m" },
      { kind: "gateway", deployment: "judge" },
      { judge: { use: "openai-compatible", base_url: "http://localhost:1/v1", scopes } },
      {},
    );

  expect(ask(["workflow"]).fault).toContain("leave out direct");
  expect(ask(["direct"]).value.agent).toBe("judge");
  expect(ask(undefined).value.agent).toBe("judge");
});
