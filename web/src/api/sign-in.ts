import { request } from "./client.ts";
import { setToken, token } from "./session.ts";

/** Holds the token that a link gave. That one is the page's own to revoke, and a pasted one is not. */
const linkedKey = "proviso.linked";

/** Trades the code of `serve --open`, if the address has one, having first taken it out of the history. */
export async function followLink(): Promise<undefined> {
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
  if (localStorage.getItem(linkedKey) === token())
    await request("/session", { method: "DELETE" }).catch(() => {});

  localStorage.removeItem(linkedKey);
  setToken(null);
}
