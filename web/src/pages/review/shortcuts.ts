import { useEffect } from "react";

/** Plain keys only: never with a modifier, in a field, or under a dialog. */
export function useShortcuts(actions: Readonly<Record<string, () => void>>): void {
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      const action = actions[event.key];
      if (!action || typing || modified || document.querySelector("dialog[open]")) return;

      event.preventDefault();
      action();
    }

    addEventListener("keydown", onKey);

    return () => removeEventListener("keydown", onKey);
  }, [actions]);
}
