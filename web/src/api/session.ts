// Keeps the session's token in local storage, and tells every open tab when it changes.

import { useSyncExternalStore } from "react";

// The token travels in a header and never in a cookie, so no other site can make the browser send it.
const key = "proviso.token";
const listeners = new Set<() => void>();

export function getToken(): string | null {
  return localStorage.getItem(key);
}

export function setToken(value: string | null): void {
  if (value === null) localStorage.removeItem(key);
  else localStorage.setItem(key, value);

  for (const listener of listeners) listener();
}

export function useToken(): string | null {
  return useSyncExternalStore(subscribe, getToken);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);

  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}
