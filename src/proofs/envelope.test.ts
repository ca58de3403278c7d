import { expect, test } from "vitest";
import { verifyEnvelope } from "./envelope.ts";
import { parseStatement } from "./statement.ts";

const withKeyTwice = (value, key) => `{"${key}":0,${JSON.stringify(value).slice(1)}`;

test("an envelope with two payloads is unreadable", () => {
  const envelope = { payloadType: "application/vnd.in-toto+json", payload: "", signatures: [] };

  expect(() => verifyEnvelope(JSON.stringify(envelope), [], 0)).toThrow("No key");
  expect(() => verifyEnvelope(withKeyTwice(envelope, "payload"), [], 0)).toThrow("no DSSE envelope");
});

test("a statement with two lists of subjects is unreadable", () => {
  const statement = {
    _type: "https://in-toto.io/Statement/v1",
    subject: [],
    predicateType: "urn:proviso:proof:v1",
    predicate: { operation: "a", run: "a", plan: "a", events: [], head: { count: 0, hash: "a" } },
  };

  expect(parseStatement(Buffer.from(JSON.stringify(statement)))).toEqual(statement);
  expect(() => parseStatement(Buffer.from(withKeyTwice(statement, "subject")))).toThrow("no Statement");
});
