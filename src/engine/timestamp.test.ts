import { expect, onTestFinished, test, vi } from "vitest";
import { timestamp } from "./timestamp.ts";

test("a time reads as Date writes it, within a second, across seconds and after the clock is set back", () => {
  const now = vi.spyOn(Date, "now");
  onTestFinished(() => now.mockRestore());

  for (const offset of [0, 7, 70, 999, 1000, 1001, 86_400_000, 5]) {
    const time = Date.UTC(2030, 11, 31, 23, 59, 59) + offset;
    now.mockReturnValue(time);

    expect(timestamp()).toBe(new Date(time).toISOString());
  }
});
