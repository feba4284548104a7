// Entering a room as the page's address asks, and what follows a refusal.

import { byId } from "./dom.js";
import { explain, showNotice } from "./notices.js";
import { keepName, preferences } from "./preferences.js";

/** @import { Connection, Refusal } from "./connection.js" */
/** @import { Way } from "./notices.js" */
/** @import { Client } from "./play.js" */

/**
 * What the page's address asks for, from `plan.rs`.
 * @typedef {object} Plan
 * @property {"imitate" | "private" | "create" | "quick" | "room" | "watch" | "rated"} kind
 * @property {string} title
 * @property {string} about
 * @property {Record<string, any>} join
 * @property {string | null} fill
 * @property {string | null} link
 * @property {boolean} locked
 * @property {Record<string, any> | null} reopen
 * @typedef {{ account: string | null, origin: string, learns: boolean, hasMenu: boolean }} Site
 */

/**
 * @param {Connection} connection
 * @param {Record<string, unknown>} changes to its last `join`
 */
export function joinWith(connection, changes) {
  if (typeof changes.name === "string") keepName(changes.name);
  connection.open({ ...connection.join, ...changes });
}

/**
 * Takes up this tab's seat after a reload, or else joins, after asking for what that needs.
 * @param {Client} client
 */
export function enter({ plan, site, connection }) {
  const { kind, title, about, locked, join } = plan;
  const [visit] = performance.getEntriesByType("navigation");
  const isNewVisit = Reflect.get(visit ?? {}, "type") === "navigate" && kind !== "room";
  if (!isNewVisit && connection.resume()) return;

  const password = new URLSearchParams(location.hash.slice(1)).get("password") ?? undefined;
  const name =
    site.account ?? (preferences.name || `guest-${100 + Math.floor(900 * Math.random())}`);
  connection.join = { ...join, name, password };
  const needsName = !site.account && !preferences.name && ["create", "quick"].includes(kind);
  // Following a link must not by itself put a rating at stake.
  if (kind !== "room" && !needsName && !join.challenge) return joinWith(connection, {});

  /** @type {Way[]} */
  const ways = [
    [kind === "create" ? "Open the room" : "Play", (typed) => joinWith(connection, typed)],
  ];
  if (kind === "room")
    ways.push(["Watch", (typed) => joinWith(connection, { ...typed, watch: true })]);
  const text = needsName ? "Others will see this name." : about;
  byId("status").textContent = "";
  showNotice({
    title,
    text,
    ways,
    name: site.account ? undefined : name,
    password: locked && !password,
  });
}

/**
 * @param {Client} client
 * @param {Refusal} refusal
 */
export function followRefusal({ plan, site, connection, room, own }, refusal) {
  /** @param {Record<string, unknown>} changes */
  const again = (changes) => joinWith(connection, changes);
  const resume = () => connection.open(connection.join, connection.token);
  // A phone may lose its connection while its owner sends the link from another app.
  const create = room ? { ...room.rules, ...room.settings } : plan.reopen;
  if (refusal.code === "no_such_room" && own) again({ create });
  else if (refusal.code === "room_exists") again({ create: undefined });
  else showNotice(explain(refusal, { join: connection.join, create, again, resume, ...site }));
}
