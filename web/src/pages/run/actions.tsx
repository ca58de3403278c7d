import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import type { RunView } from "../../../../src/project/views.ts";
import { path, post } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { Foreign } from "../../ui/text.tsx";

const resumeWords: Partial<Record<RunView["status"], string>> = {
  failed: "Resume, and try again",
  succeeded: "Refresh the gates",
};

/** The buttons that resume or cancel a run. */
export function Actions({ view }: { readonly view: RunView }): ReactElement | null {
  const { run, status, next, failed_effects } = view;
  const client = useQueryClient();
  const [asking, ask] = useState(false);
  const act = useMutation({
    // Only a button labelled as a retry sends one, because the run may have failed since the page rendered.
    mutationFn: (action: "resume" | "cancel") =>
      post(path`/v1/runs/${run}/${action}`, action === "resume" ? { retry: status === "failed" } : {}),
    onSettled: () => client.invalidateQueries().then(() => ask(false)),
  });
  if (status === "cancelled") return null;

  // Ignores the second click of a double click, which would hit the button that replaces this one.
  const button = (action: "resume" | "cancel", words: string, look = ""): ReactElement => (
    <button
      type="button"
      className={`button ${look}`}
      disabled={act.isPending}
      onClick={({ detail }) => detail < 2 && act.mutate(action)}
    >
      {words}
    </button>
  );
  const atRest = status !== "running" || next.some((command) => /\bresume\b/.test(command));

  return (
    <>
      {act.error && (
        <Notice tone="bad">
          <Foreign>{act.error.message}</Foreign>
        </Notice>
      )}
      {asking && <span role="alert">A cancelled run cannot be resumed.</span>}
      {asking && button("cancel", "Cancel for good", "danger")}
      {!asking &&
        atRest &&
        button(
          "resume",
          failed_effects ? "Try again, which may repeat the effect" : (resumeWords[status] ?? "Resume"),
        )}
      {status !== "succeeded" && (
        <button type="button" className="button" onClick={({ detail }) => detail < 2 && ask(!asking)}>
          {asking ? "Keep the run" : "Cancel run"}
        </button>
      )}
    </>
  );
}
