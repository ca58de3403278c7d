import { expect, test } from "vitest";
import { Stop } from "./stop.ts";

test("a signal that is first asked for after the stop is aborted with the first reason", () => {
  const stop = new Stop();
  stop.abort("timeout");
  stop.abort("cancel");

  expect(stop.signal).toMatchObject({ aborted: true, reason: "timeout" });
  expect(stop.reason).toBe("timeout");
});

test("the engine hears of a stop once, and before a handler that listens to the signal", () => {
  const stop = new Stop();
  const heard = [];
  stop.signal.addEventListener("abort", () => heard.push("handler"));
  stop.onAbort(() => heard.push("engine"));
  expect(stop.signal.aborted).toBe(false);

  stop.abort("cancel");
  stop.abort("cancel");

  expect(heard).toEqual(["engine", "handler"]);
});
