// Watches a room, as a spectator on the WebSocket.

import { Boards } from "./board.js";
import { el } from "./dom.js";

/**
 * @typedef {Parameters<Boards["draw"]>[0][number]} Seat
 * @typedef {{ name: string, person: boolean, ready: boolean, away: boolean, wins: number }} Member
 * @typedef {{ members: Member[], seats: number, watchers: number, playing: boolean, paused: boolean,
 *   starts_in_ms: number | null }} Room
 */

// An account may have the plain word as its name.
const NAME = `spectator-${1000 + Math.floor(9000 * Math.random())}`;
const LOG_LINES = 100;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const passwordForm = /** @type {HTMLFormElement} */ (byId("password"));

/** @type {Boards | undefined} */
let boards;
/** @type {Seat[]} */
let seats = [];
let frame = 0;
let retryMs = FIRST_RETRY_MS;

/** Messages may come faster than frames, and a hidden tab has none. */
function drawSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => boards?.draw(seats));
}

/** @param {string} text */
function say(text) {
  byId("status").textContent = text;
}

/** @param {...(Node | string)} parts */
function log(...parts) {
  const list = byId("log");
  list.append(el("li", {}, el("span", {}, ...parts)));
  if (list.children.length > LOG_LINES) list.firstChild?.remove();
  list.scrollTop = list.scrollHeight;
}

/** @param {string} name */
const player = (name) => el("bdi", { className: "player" }, name);

/** @param {Room} room */
function describe({ members, seats, playing, paused, starts_in_ms }) {
  if (playing) return paused ? "Paused" : "A match is on";
  if (starts_in_ms !== null) return "A match is about to begin";
  return members.length < seats
    ? `Waiting for ${seats - members.length} more`
    : "Waiting until all are ready";
}

/** @param {Member} member */
function memberLine({ name, person, away, wins }) {
  const notes = [person ? "" : "bot", away ? "away" : "", wins > 0 ? `${wins} won` : ""];
  return el(
    "li",
    {},
    player(name),
    el("span", { className: "quiet" }, notes.filter(Boolean).join(" · ")),
  );
}

/** @param {any} message One of the protocol's, apart from `error`. */
function handle(message) {
  switch (message.type) {
    case "welcome":
      retryMs = FIRST_RETRY_MS;
      break;
    case "room":
      say(`${describe(message)} · ${message.watchers} watching`);
      byId("members").replaceChildren(...message.members.map(memberLine));
      break;
    case "start":
      byId("waiting").hidden = true;
      byId("boards").hidden = false;
      boards?.destroy();
      seats = [];
      boards = new Boards(byId("boards"), message.rules);
      break;
    case "update":
      // A piece in the air stays until its seat has placed it.
      seats = message.seats.map((/** @type {Seat} */ seat, /** @type {number} */ index) =>
        seat.pieces === seats[index]?.pieces && seat.piece === seats[index].piece
          ? { ...seat, falling: seats[index].falling }
          : seat,
      );
      drawSoon();
      break;
    case "falling":
      if (seats[message.seat]?.pieces === message.pieces) seats[message.seat].falling = message;
      drawSoon();
      break;
    case "result": {
      /** @type {{ name: string, place: number }[]} */
      const standings = message.standings;
      const places = standings.flatMap(({ name, place }) => [` ${place}.\u00a0`, player(name)]);
      log(el("span", { className: "quiet" }, "Result:"), ...places);
      break;
    }
    case "chat":
      if (message.name === null) log(el("span", { className: "quiet" }, message.text));
      else log(player(message.name), ": ", el("bdi", {}, message.text));
      break;
  }
}

/** @param {string} text */
function askForPassword(text) {
  say(text);
  passwordForm.hidden = false;
  passwordForm.querySelector("input")?.select();
}

/** @param {string} [password] */
function connect(password) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
  let [trouble, mayRetry] = ["The connection is lost", true];
  const join = {
    type: "join",
    name: NAME,
    room: byId("room").dataset.name,
    watch: true,
    lobby: true,
    falling: true,
    password,
  };
  socket.onopen = () => socket.send(JSON.stringify(join));
  socket.onmessage = (event) => {
    const message = JSON.parse(event.data);
    if (message.type !== "error") return handle(message);
    trouble = `The server says: ${message.message}`;
    mayRetry = !["wrong_password", "no_such_room"].includes(message.code);
    if (message.code === "wrong_password") askForPassword("That password is wrong");
    if (message.code === "no_such_room") say("This room has closed");
    socket.close();
  };
  socket.onclose = () => {
    if (!mayRetry) return;
    say(`${trouble}. Trying again…`);
    setTimeout(connect, retryMs, password);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  };
}

passwordForm.addEventListener("submit", (event) => {
  event.preventDefault();
  passwordForm.hidden = true;
  connect(String(new FormData(passwordForm).get("password")));
});

if ("locked" in byId("room").dataset) askForPassword("This room has a password");
else connect();
