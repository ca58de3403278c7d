import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import type { RunView } from "../../../../src/project/views.ts";
import { path, post } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";

const resumeLabels: Partial<Record<RunView["status"], string>> = {
  failed: "Resume, and try again",
  succeeded: "Refresh the gates",
};

/** The buttons that resume or cancel a run. */
export function RunActions({ view }: { readonly view: RunView }): ReactElement | null {
  const { run, status, resumable, failed_effects } = view;
  const client = useQueryClient();
  const [confirming, setConfirming] = useState(false);
  const act = useMutation({
    // Only a button labelled as a retry sends one, because the run may have failed since the page rendered.
    mutationFn: (action: "resume" | "cancel") =>
      post(path`/v1/runs/${run}/${action}`, action === "resume" ? { retry: status === "failed" } : {}),
    onSettled: () => client.invalidateQueries().then(() => setConfirming(false)),
  });
  if (status === "cancelled") return null;

  // Ignores the second click of a double click, which would hit the button that replaces this one.
  const button = (action: "resume" | "cancel", label: string, className = ""): ReactElement => (
    <button
      type="button"
      className={`button ${className}`}
      disabled={act.isPending}
      onClick={({ detail }) => detail < 2 && act.mutate(action)}
    >
      {label}
    </button>
  );

  return (
    <>
      {act.error && (
        <Notice tone="bad">
          <UntrustedText>{act.error.message}</UntrustedText>
        </Notice>
      )}
      {confirming && <span role="alert">A cancelled run cannot be resumed.</span>}
      {confirming && button("cancel", "Cancel for good", "danger")}
      {!confirming &&
        resumable &&
        button(
          "resume",
          failed_effects ? "Try again, which may repeat the effect" : (resumeLabels[status] ?? "Resume"),
        )}
      {status !== "succeeded" && (
        <button
          type="button"
          className="button"
          onClick={({ detail }) => detail < 2 && setConfirming(!confirming)}
        >
          {confirming ? "Keep the run" : "Cancel run"}
        </button>
      )}
    </>
  );
}
