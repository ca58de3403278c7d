import { expect, test } from "vitest";
import { resolveEndpoint, resolveNativeEndpoint } from "./endpoint.ts";

const use = "openai-compatible";

test("with neither a key nor an address, the fault says what to set", () => {
  expect(resolveNativeEndpoint(use, "m", { OPENAI_API_KEY: "" }).fault).toMatch(
    /OPENAI_API_KEY.*OPENAI_BASE_URL/,
  );
  expect(resolveEndpoint("a", { use: "anthropic" }, {}, "m").fault).toMatch(/ANTHROPIC_API_KEY/);
});

test.each(["", "/", "/v1", "/v1/"])("Anthropic's address may end in '%s'", (ending) => {
  const env = { ANTHROPIC_BASE_URL: `https://proxy.test${ending}` };

  expect(resolveNativeEndpoint("anthropic", "m", env).value.baseUrl).toBe("https://proxy.test/v1");
});

test.each([
  ["https://api.openai.com/v1", "usual"],
  ["https://proxy.test/other", "usual"],
  ["http://localhost:11434/v1", "usual"],
  ["http://[::1]:8000/v1", "usual"],
  ["http://api.openai.com/v1", undefined],
  ["https://api.openai.com.other.test/v1", undefined],
  ["https://127.0.0.1.other.test/v1", undefined],
  ["https://proxy.test:8443/v1", undefined],
])("the key for %s is %s", (base_url, key) => {
  const env = { OPENAI_API_KEY: "usual", OPENAI_BASE_URL: "https://proxy.test/v1" };

  expect(resolveEndpoint("a", { use, base_url }, env, "m").value.apiKey).toBe(key);
});

test("an entry's own key and model win, and a missing key has no stand-in", () => {
  const entry = { use, model: "own", api_key_env: "KEY" };

  expect(resolveEndpoint("a", entry, { KEY: "k\r\n" }, "m").value).toMatchObject({
    apiKey: "k",
    model: "own",
  });
  expect(resolveEndpoint("a", entry, { OPENAI_API_KEY: "usual" }, "m").fault).toContain("not set");
});

test.each(["localhost:11434", "https://me:secret@proxy.test", "https://proxy.test?key=secret"])(
  "the address %s is refused without being shown",
  (base_url) => {
    expect(resolveEndpoint("a", { use, base_url }, {}, "m").fault).toMatch(
      /^agents\.a\.base_url must be(?!.*secret)/,
    );
  },
);
