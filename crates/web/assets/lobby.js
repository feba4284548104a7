// The card between matches: the result, who is in the room, the host's controls, and the queue.

import { byId, counted, el, formatCount, ordinal, setText } from "./dom.js";
import { formatTime } from "./live-match.js";
import { myImitator, teach } from "./my-imitator.js";
import { toast } from "./notices.js";
import { keepName, preferences } from "./preferences.js";

/** @import { Client } from "./play.js" */

/**
 * The protocol's messages, as far as they are used.
 * @typedef {{ name: string, person: boolean, host: boolean, ready: boolean, away: boolean }} Member
 * @typedef {{ name: string, seats: number, locked: boolean, members: Member[], watchers: number,
 *   playing: boolean, paused: boolean, starts_in_ms: number | null, rules: Record<string, any>,
 *   settings: Record<string, any> }} Room
 * @typedef {{ host: string | null, configurable: boolean, begun: boolean, spectators: string[],
 *   scores: { name: string, wins: number }[], bots: string[], chat: boolean }} Lobby
 * @typedef {{ name: string, place: number, ending: string, pieces: number, lines: number,
 *   attack: number, score: number, wins: number, rating?: number, change?: number }} Standing
 * @typedef {{ match: number, series_over: boolean, ladder_match?: number, standings: Standing[],
 *   seconds: number | null }} Result
 * @typedef {{ rules: string, waiting: number, waited_ms: number, rating: number,
 *   offer: { name: string, rating: number } | null }} Queue
 */

/** @type {Record<string, string | undefined>} */
const ENDINGS = {
  topped_out: "You topped out.",
  buried: "You were buried by garbage.",
  timed_out: "You ran out of time.",
  illegal: "The server refused your placements.",
  left: "You were away for too long.",
};

/** @param {string} id */
const form = (id) =>
  /** @type {HTMLFormElement} */ (byId(id).closest("form") ?? byId(id).lastChild);

/**
 * @param {string} id
 * @param {unknown} shown its text, or whether to show it
 */
function show(id, shown) {
  byId(id).hidden = !shown;
  if (shown && typeof shown === "string") setText(byId(id), shown);
}

/**
 * Leaves the element alone if nothing has changed, so that the focus stays.
 * @param {string} id
 * @param {Element[]} children
 */
function fill(id, children) {
  const element = byId(id);
  element.hidden = children.length === 0;
  if (children.map((it) => it.outerHTML).join("") !== element.innerHTML) {
    element.replaceChildren(...children);
  }
}

/**
 * Who won, as `me` is told.
 * @param {Result} result
 * @param {string} me
 */
export function verdict({ standings }, me) {
  const winners = standings.filter((line) => line.place === 1);
  if (winners.length > 1) return "A draw";
  return winners[0]?.name === me ? "You win!" : `${winners[0]?.name} wins`;
}

/**
 * A heading, and a line under it.
 * @param {Client} client
 * @param {Result} result
 */
function describeResult({ plan, me, room }, result) {
  const own = result.standings.find((line) => line.name === me);
  const speed = own && result.seconds ? `${(own.pieces / result.seconds).toFixed(2)} PPS` : "";
  if (result.standings.length > 1 || !own) {
    const place = own && result.standings.length > 2 ? `${ordinal(own.place)} place.` : "";
    return [verdict(result, me), `${place} ${ENDINGS[own?.ending ?? ""] ?? ""}`];
  }
  const figures = [counted(own.pieces, "piece"), counted(own.lines, "line"), speed];
  const summary = figures.filter(Boolean).join(" · ");
  if (plan.kind === "imitate") {
    return [own.ending === "survived" ? "That is enough to learn from" : "Game over", summary];
  }
  if (!(Number(room?.rules.max_lines) > 0)) return [`${formatCount(own.score)} points`, summary];
  if (own.ending !== "survived") return ["Game over", summary];
  return [result.seconds ? formatTime(result.seconds, 2) : "Finished", summary];
}

/**
 * What the room is waiting for.
 * @param {Room} room
 * @param {Lobby | undefined} lobby
 */
export function describeRoom({ members, seats, playing, paused, starts_in_ms }, lobby) {
  if (playing) return paused ? "Paused" : "A match is on";
  if (starts_in_ms !== null) return "A match is about to begin";
  const missing = seats - members.length;
  if (missing > 0 && !lobby?.begun) return `Waiting for ${counted(missing, "more player")}`;
  return "Waiting until all are ready";
}

/** @param {Result} result */
function standingsTable({ standings, ladder_match }) {
  /** @type {[string, (line: Standing) => string | number][]} */
  const columns = [
    ["Lines", (line) => line.lines],
    ["Attack", (line) => line.attack],
  ];
  if (standings.some((line) => line.wins > 1)) columns.push(["Wins", (line) => line.wins]);
  if (ladder_match !== undefined) {
    const signed = new Intl.NumberFormat("en", { signDisplay: "always", maximumFractionDigits: 0 });
    columns.push(["Rating", (it) => `${it.rating?.toFixed()} (${signed.format(it.change ?? 0)})`]);
  }
  const titles = columns.map(([title]) => el("th", {}, title));
  const rows = standings.map((line) => {
    const place = el("span", { className: "rank" }, `${line.place} `);
    const name = el("th", { className: "name" }, place, el("bdi", {}, line.name));
    return el("tr", {}, name, ...columns.map(([, value]) => el("td", {}, value(line))));
  });
  return [el("thead", {}, el("tr", {}, el("td"), ...titles)), el("tbody", {}, ...rows)];
}

/**
 * @param {Client} client
 * @param {Room} room
 * @param {Lobby} lobby
 */
function memberLines({ me, connection }, room, lobby) {
  /** @type {(name: string, notes: unknown[], state: string) => Element} */
  const line = (name, notes, state) => {
    const wins = lobby.scores.find((score) => score.name === name)?.wins;
    const about = [
      name === me && "you",
      name === lobby.host && "host",
      ...notes,
      wins && `${wins} won`,
    ];
    const onclick = () => connection.send({ type: "kick", name });
    const canKick = lobby.host === me && lobby.configurable && name !== me;
    return el(
      "li",
      {},
      el("bdi", { className: "player" }, name),
      el("span", { className: "quiet" }, about.filter(Boolean).join(" · ")),
      el("span", { className: state === "ready" ? "badge ready" : "badge" }, state),
      canKick &&
        el(
          "button",
          { type: "button", ariaLabel: `Remove ${name}`, title: "Remove", onclick },
          "×",
        ),
    );
  };
  const seated = room.members.map(({ name, person, ready, away }) =>
    line(name, [!person && "bot"], away ? "away" : ready ? "ready" : "not ready"),
  );
  return [...seated, ...lobby.spectators.map((name) => line(name, [], "watching"))];
}

/**
 * Shows the room's values in the host's form, apart from the field that is being edited.
 * @param {Client} client
 * @param {Room} room
 */
function showRoomSettings({ connection }, { rules, settings }) {
  const values = { ...rules, ...settings, password: connection.join.password ?? "" };
  for (const field of form("room-settings").querySelectorAll("input, select")) {
    const value = Reflect.get(values, field.getAttribute("name") ?? "");
    if (field !== document.activeElement) Reflect.set(field, "value", value);
  }
}

/** @param {Client} client */
export function showCard(client) {
  const { plan, site, me, room, lobby, result, queue, connection, own, isShared } = client;
  const isRated = plan.kind === "rated";
  const hasFreeSeat = room && room.members.length < room.seats;
  const isHost = isShared && lobby?.host === me;

  let [heading, summary] = ["", ""];
  if (queue) {
    const others = queue.waiting > 1 ? `${queue.waiting - 1} more waiting` : "nobody else waiting";
    heading = "Looking for an opponent";
    summary = `${formatTime(queue.waited_ms / 1000)} · ${others} · your rating is ${queue.rating.toFixed()}`;
  } else if (result) {
    [heading, summary] = describeResult(client, result);
  } else if (room && isShared) {
    const pace = room.rules.pace === "free" ? "free pace" : "turn-based";
    const series = room.settings.first_to > 1 ? ` · first to ${room.settings.first_to}` : "";
    heading = room.playing && own ? "You play in the next match" : describeRoom(room, lobby);
    summary = `${room.rules.preset} · ${pace}${series}${room.locked ? " · password" : ""}`;
  }
  show("heading", heading || "Getting ready…");
  show("summary", summary.trim());
  fill("standings", result && result.standings.length > 1 ? standingsTable(result) : []);
  fill("members", isShared && room && lobby ? memberLines(client, room, lobby) : []);

  show("invite", plan.link !== null || (isShared && hasFreeSeat));
  const password = String(connection.join.password ?? "");
  const secret = password && room?.locked ? `#${new URLSearchParams({ password })}` : "";
  const roomPath = site.hasMenu
    ? `/play?${new URLSearchParams({ room: room?.name ?? "" })}`
    : "/play";
  const link = /** @type {HTMLInputElement} */ (byId("invite").querySelector("input"));
  const address = site.origin + (plan.link ?? roomPath + secret);
  if (link.value !== address) link.value = address;

  const canTeach = site.learns && !isRated && result?.standings.some((line) => line.name === me);
  const isTeaching = plan.kind === "imitate";
  show("imitate", canTeach && isTeaching);
  show(
    "teach",
    canTeach &&
      !isTeaching &&
      byId("see-imitator").hidden &&
      (myImitator() ? "Teach my imitator" : "Make my imitator"),
  );
  const again = result && result.standings.length > 1 ? "Rematch" : "Play again";
  if (isRated) show("ready", result && (plan.join.challenge ? again : "Next match"));
  else show("ready", own && (own.ready ? isShared && "Not ready" : result ? again : "Ready"));
  byId("ready").classList.toggle("primary", !isTeaching && (isRated || !own?.ready));
  show("begin", isHost && hasFreeSeat && room.members.length > 1 && !lobby?.begun);
  show("offer", queue?.offer && `Play ${queue.offer.name}, rated ${queue.offer.rating.toFixed()}`);
  show("replay", result?.ladder_match !== undefined);
  byId("replay").setAttribute("href", `/matches/${result?.ladder_match}`);
  show("seat", isShared && room && (own ? "Watch instead" : hasFreeSeat && "Take a seat"));
  byId("seat").classList.toggle("primary", !own);
  show("fill", isHost && hasFreeSeat && lobby?.bots.length);
  show("room-settings", isHost && lobby?.configurable);
  if (room) showRoomSettings(client, room);
}

/** @param {Client} client */
async function openMyImitator({ connection, isShared, me }) {
  try {
    const href = await teach(preferences.name || me, connection.token ?? "");
    if (isShared) {
      // The others may want a rematch, so its page gets a tab of its own.
      Object.assign(byId("see-imitator"), { href, hidden: false }).focus();
      byId("teach").hidden = true;
    } else {
      connection.leave();
      location.assign(href);
    }
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

/** @param {Client} client */
export function setUpCard(client) {
  const { connection, site } = client;
  const nameField = /** @type {HTMLInputElement} */ (form("imitate").elements[0]);
  Object.assign(nameField, { value: preferences.name, disabled: site.account !== null });
  form("imitate").onsubmit = (event) => {
    event.preventDefault();
    keepName(nameField.value);
    openMyImitator(client);
  };
  byId("teach").onclick = () => openMyImitator(client);
  byId("ready").onclick = () => client.setReady(client.plan.kind === "rated" || !client.own?.ready);
  byId("begin").onclick = () => connection.send({ type: "begin" });
  byId("offer").onclick = () => {
    connection.send({ type: "challenge", opponent: client.queue?.offer?.name });
  };
  byId("seat").onclick = () => client.setSeated(!client.own);
  byId("take-seat").onclick = () => client.setSeated(true);
  form("fill").onsubmit = (event) => {
    event.preventDefault();
    connection.send({ type: "fill", bot: new FormData(form("fill")).get("bot") });
  };
  const settings = form("room-settings");
  settings.onsubmit = (event) => event.preventDefault();
  settings.onchange = ({ target }) => {
    const { name, value, validity } = /** @type {HTMLInputElement} */ (target);
    if (!validity.valid) return;
    if (name === "password") {
      connection.send({ type: "configure", password: value });
      connection.join.password = value;
      connection.remember();
      return;
    }
    // A preset would also reset the pace, which has a field of its own.
    const pace = new FormData(settings).get("pace");
    connection.send({ type: "configure", settings: { pace, [name]: value } });
    // The others are asked again, but the host has just agreed.
    if (client.own?.ready) client.setReady(true);
  };
}
