// The WebSocket: joins, notices a dead connection, and gets the seat back.

import { keep, recall } from "./preferences.js";

/**
 * Why there is no connection any more: one of the protocol's errors, or `lost`.
 * @typedef {{ code: string, message: string }} Refusal
 * @typedef {object} Listener
 * @property {(message: any) => void} message any of the protocol's, apart from a refusal
 * @property {() => void} lost and being tried again
 * @property {(refusal: Refusal) => void} ended
 */

const QUIET_MS = 1000;
/** With half of the usual grace period left. */
const DEAD_MS = 5000;
const RETRY_MS = [100, 400, 1000, 2000];
const PATIENCE_MS = 30_000;

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #address;
  #listener;
  #isJoined = false;
  /** When the server was first asked for an answer that has not come. */
  #askedAt = Infinity;
  #heardAt = 0;
  #lostAt = Infinity;
  #retries = 0;
  #timer = 0;
  /** What is sent to enter anew. @type {Record<string, unknown>} */
  join = {};
  /** @type {string | undefined} */
  token;

  /**
   * @param {boolean} isLoggedIn
   * @param {Listener} listener
   */
  constructor(isLoggedIn, listener) {
    this.#address = `${location.origin.replace("http", "ws")}/ws${isLoggedIn ? "?logged_in" : ""}`;
    this.#listener = listener;
    setInterval(() => this.#check(), QUIET_MS / 2);
  }

  /** Takes up the seat that this tab had at this address, and says whether it had one. */
  resume() {
    const seat = recall("seat", "sessionStorage");
    if (seat?.address !== location.pathname + location.search) return false;
    this.open(seat.join, seat.token);
    return true;
  }

  /** For `resume`, after a reload. */
  remember() {
    const seat = {
      address: location.pathname + location.search,
      join: this.join,
      token: this.token,
    };
    keep("seat", seat, "sessionStorage");
  }

  forget() {
    keep("seat", null, "sessionStorage");
  }

  /**
   * @param {Record<string, unknown>} join
   * @param {string} [token] which is tried first
   */
  open(join, token) {
    [this.join, this.token, this.#lostAt, this.#retries] = [join, token, Infinity, 0];
    this.#connect();
  }

  /** @param {{ type: string } & Record<string, unknown>} message */
  send(message) {
    if (this.#isJoined) this.#socket?.send(JSON.stringify(message));
  }

  /** Gives up the seat at once. */
  leave() {
    this.send({ type: "leave" });
    this.#close();
    this.forget();
  }

  #connect() {
    this.#close();
    const socket = new WebSocket(this.#address);
    this.#socket = socket;
    this.#askedAt = performance.now();
    socket.onopen = () => this.#sendJoin();
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#retry();
  }

  #close() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null });
    this.#socket?.close();
    [this.#socket, this.#isJoined] = [undefined, false];
  }

  #sendJoin() {
    const always = { type: "join", person: true, lobby: true, falling: true, token: this.token };
    this.#socket?.send(JSON.stringify({ ...this.join, ...always }));
  }

  /** @param {any} message */
  #receive(message) {
    [this.#heardAt, this.#askedAt] = [performance.now(), Infinity];
    if (message.type === "welcome") {
      [this.#isJoined, this.#lostAt, this.#retries] = [true, Infinity, 0];
      message.isReturn = message.token === this.token;
      this.token = message.token;
    }
    if (message.type !== "error" || (this.#isJoined && !message.closing)) {
      this.#listener.message(message);
    } else if (message.code === "unknown_token" && this.token) {
      this.token = undefined;
      this.#sendJoin();
    } else if (message.code === "too_slow" || (message.code === "shutdown" && this.join.watch)) {
      this.#retry();
    } else {
      this.#close();
      this.#listener.ended(message);
    }
  }

  /** Counted from the ping, since a hidden tab's timers may come a minute apart. */
  #check() {
    const now = performance.now();
    if (this.#socket && now - this.#askedAt > DEAD_MS) this.#retry();
    else if (this.#isJoined && now - this.#heardAt > QUIET_MS && this.#askedAt === Infinity) {
      this.#askedAt = now;
      this.send({ type: "ping" });
    }
  }

  /** A spectator's screen may be on a wall, so it never gives up. Nor does a hidden tab. */
  #retry() {
    this.#close();
    this.#lostAt = Math.min(document.hidden ? Infinity : this.#lostAt, performance.now());
    if (performance.now() - this.#lostAt > PATIENCE_MS && !this.join.watch) {
      this.#listener.ended({ code: "lost", message: "" });
      return;
    }
    this.#listener.lost();
    this.#timer = setTimeout(() => this.#connect(), RETRY_MS[this.#retries++] ?? RETRY_MS.at(-1));
  }
}
