// Signs in, with a pasted token or the link from `serve --open`, and signs out.

import { request } from "./client.ts";
import { getToken, setToken } from "./session.ts";

/** Marks a token that came from a sign-in link. Signing out revokes such a token, but never a pasted one. */
const linkedKey = "proviso.linked";

/**
 * Exchanges the one-time code of `serve --open` for a token, after removing it from the browser's history.
 */
export async function signInFromLink(): Promise<undefined> {
  const code = /^#code=(\w*)/.exec(location.hash)?.[1];
  if (code === undefined) return;

  history.replaceState(null, "", "#/");
  const response = await request("/sign-in", {
    method: "POST",
    headers: { authorization: `Bearer ${code}` },
  });
  const given: { token: string } = await response.json();

  localStorage.setItem(linkedKey, given.token);
  setToken(given.token);
}

export async function signIn(pasted: string): Promise<void> {
  if (!/^\w+$/.test(pasted))
    throw new Error("That is not a token. A token is one word that starts with proviso_.");

  await request("/session", { headers: { authorization: `Bearer ${pasted}` } });
  setToken(pasted);
}

export async function signOut(): Promise<void> {
  // The browser forgets the token even if the server cannot be told.
  if (localStorage.getItem(linkedKey) === getToken())
    await request("/session", { method: "DELETE" }).catch(() => {});

  localStorage.removeItem(linkedKey);
  setToken(null);
}
