import { useEffect } from "react";

/** Binds single keys to actions. They are ignored with a modifier, in a field, or while a dialog is open. */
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
