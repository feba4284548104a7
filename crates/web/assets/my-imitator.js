// This browser's imitator. The tokens of its seats show the server which games are its own.

import { keep, recall } from "./preferences.js";

const TOKENS = 100;

/** @returns {{ id: string, secret: string } | null} */
export const myImitator = () => recall("imitator");

/** @param {string} token */
export function rememberSeat(token) {
  keep("seats", [...new Set([...(recall("seats") ?? []), token])].slice(-TOKENS));
}

/**
 * Throws an error whose message is for the visitor.
 * @param {string} method
 * @param {string} address
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function ask(method, address, body) {
  const headers = { accept: "application/json", "content-type": "application/json" };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(() =>
    Promise.reject(new Error("The server cannot be reached. Try again in a moment.")),
  );
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.error ?? "The server failed. Try again in a moment.");
  return answer;
}

/**
 * Has it learn from this browser's games, and gives the address of its page.
 * @param {string} name
 * @param {string} token of the present seat, which counts even if nothing can be stored
 */
export async function teach(name, token) {
  const tokens = [...(recall("seats") ?? []), token];
  const claim = await ask("POST", "/imitators", { name, tokens, claim: myImitator() });
  keep("imitator", claim);
  return `/imitators/${claim.id}`;
}

export async function deleteMyImitator() {
  await ask("DELETE", `/imitators/${myImitator()?.id}`, myImitator());
  keep("imitator", null);
  keep("seats", null);
}
