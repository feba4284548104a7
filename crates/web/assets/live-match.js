// One match as it is played or watched: the server's seats, your own piece, and what is shown.

import { MS } from "./auto-repeat.js";
import { formatCount } from "./dom.js";
import { LocalPlayer } from "./local-player.js";
import { preferences } from "./preferences.js";
import { sound } from "./sound.js";
import { Stage } from "./stage.js";

/** @import { AutoRepeat, Control } from "./auto-repeat.js" */
/** @import { SeatState } from "./board.js" */
/** @import { Connection } from "./connection.js" */
/** @import { RuleData } from "./falling.js" */
/** @import { Happening } from "./local-player.js" */
/** @import { Cell } from "./shapes.js" */

/**
 * @typedef {SeatState & { combo: number, back_to_back: boolean, thinking: boolean }} Seat
 * @typedef {{ text: string, sent: number, until: number }} Callout
 */

const CLEARS = ["", "Single", "Double", "Triple", "Quad"];
const CALLOUT = 2000 * MS;
const FLASH = matchMedia("(prefers-reduced-motion)").matches ? 0 : 220 * MS;
/** The protocol's limit for `falling`. */
const FALLING_INTERVAL = 50 * MS;
/** After this, whoever keeps a round waiting is named. */
const SLOW_ROUND = 600 * MS;

/**
 * Such as `1:05`, or `1:05.32`.
 * @param {number} seconds
 */
export function formatTime(seconds, decimals = 0) {
  const shown = Math.floor(seconds * 10 ** decimals) / 10 ** decimals;
  const rest = (shown % 60).toFixed(decimals);
  return `${Math.floor(shown / 60)}:${shown % 60 < 10 ? "0" : ""}${rest}`;
}

export class LiveMatch {
  #rules;
  #settings;
  #repeat;
  #connection;
  /** @type {LocalPlayer | null} */
  #player = null;
  /** @type {Seat[]} */
  #seats = [];
  /** The seats that have to be drawn again. @type {Set<number>} */
  #changed = new Set();
  /** @type {(Callout | undefined)[]} */
  #callouts = [];
  /** @type {{ at: number, locked: Cell[], clearing: number[] } | null} */
  #flash = null;
  /** Your seat when it was first seen, which after a reload is not at the start. */
  #first = { at: 0, pieces: 0, attack: 0 };
  #advancedTo = 0;
  #lockedAt = 0;
  #endedAt = Infinity;
  #fallingSent = { at: -Infinity, text: "" };
  #ownDrawn = "";

  /**
   * @param {any} start the protocol's
   * @param {RuleData} rules
   * @param {AutoRepeat} repeat
   * @param {Connection} connection
   */
  constructor(start, rules, repeat, connection) {
    /** @type {number} */
    this.number = start.match;
    /** @type {number | null} */
    this.seat = start.seat;
    this.stage = new Stage(rules, start.players.length, start.seat);
    this.#rules = rules;
    this.#settings = start.rules;
    this.#repeat = repeat;
    this.#connection = connection;
  }

  get own() {
    return this.seat === null ? undefined : this.#seats.at(this.seat);
  }

  /** Whether you have a seat that is still in. */
  get isIn() {
    return this.seat !== null && this.#endedAt === Infinity;
  }

  /** The seconds that your game took, if it was seen from its start. */
  get seconds() {
    return this.#first.pieces === 0 ? (this.#endedAt - this.#first.at) / 1e9 : null;
  }

  /** The piece stops, and starts again with the next turn. */
  interrupt() {
    this.#player = null;
  }

  /**
   * @param {any} message one of the protocol's about this match
   * @param {number} now
   */
  handle(message, now) {
    if (message.type === "update") {
      for (const seat of message.seats) this.#update(seat, now);
    } else if (message.type === "turn") {
      for (const seat of [message, ...message.opponents]) this.#update(seat, now);
      // A hidden tab plays ahead of the time, which must not put off the turn's end.
      const ahead = Math.max(0, this.#advancedTo - now) / MS;
      message.time_left_ms &&= Math.max(0, message.time_left_ms - ahead);
      if (this.#player) this.#player.handleTurn(message, now);
      else this.#player = new LocalPlayer(this.#rules, this.#repeat, message, now);
    } else if (message.type === "falling") {
      const seat = this.#seats[message.seat];
      if (seat?.pieces === message.pieces) this.#update({ ...seat, falling: message }, now);
    } else if (message.type === "result") {
      for (const line of message.standings) {
        const seat = this.#seats[line.seat];
        if (seat) this.#update({ ...seat, ...line, ending: null, piece: null }, now);
      }
      this.#endedAt = Math.min(this.#endedAt, now);
    } else if (message.code === "illegal") {
      this.#player?.handleRefusal();
    }
    this.advance(now);
  }

  /**
   * @param {Seat & { seat?: number }} seat
   * @param {number} now
   */
  #update(seat, now) {
    const index = seat.seat ?? 0;
    const before = this.#seats[index];
    const isOwn = index === this.seat;
    // A piece in the air stays until its seat has placed it.
    if (seat.place !== null) seat.falling = undefined;
    else if (seat.pieces === before?.pieces) seat.falling ??= before.falling;
    this.#seats[index] = seat;
    /** @param {Seat} it */
    const look = (it) =>
      [it.pieces, it.piece, it.incoming.length, it.place, it.away, it.board].join();
    if (!before || seat.falling !== before.falling || look(seat) !== look(before)) {
      this.#changed.add(index);
    }
    if (isOwn && !before) this.#first = { at: now, pieces: seat.pieces, attack: seat.attack };
    if (isOwn && seat.place !== null) this.#endedAt = Math.min(this.#endedAt, now);
    if (isOwn && seat.incoming.length > before?.incoming.length) sound("garbage");
    if (seat.lines > before?.lines) {
      // Only its own player knows of a spin, and has said so already.
      const name = isOwn ? this.#callouts[index]?.text.split(" · ")[0] : undefined;
      const chains = [
        name ?? CLEARS[seat.lines - before.lines],
        this.#settings.spins && seat.back_to_back && before.back_to_back && "B2B",
        this.#settings.spins && seat.combo > 1 && `combo ${seat.combo - 1}`,
        seat.board.every((row) => !/[^.]/.test(row)) && "all clear",
      ];
      const sent = this.#seats.length > 1 ? seat.attack - before.attack : 0;
      this.#callouts[index] = {
        text: chains.filter(Boolean).join(" · "),
        sent,
        until: now + CALLOUT,
      };
    }
  }

  /**
   * @param {Control} control
   * @param {number} now
   */
  press(control, now) {
    this.advance(now);
    this.#repeat.press(control, now);
    if (this.isIn) this.#player?.handleControl(control);
    this.advance(now);
  }

  /**
   * Lets time act, and tells the server what has been placed.
   * @param {number} now
   */
  advance(now) {
    const player = this.#player;
    if (!player || !this.isIn) return;
    player.advance(now);
    this.#advancedTo = Math.max(this.#advancedTo, now);
    const happenings = player.happenings.splice(0);
    for (const happening of happenings) {
      if (happening.kind === "lock") this.#lock(happening, now);
    }
    // Once, however many columns the piece has crossed.
    for (const kind of new Set(happenings.map((it) => it.kind))) sound(kind);

    if (!player.falling || now < this.#fallingSent.at + FALLING_INTERVAL) return;
    const falling = {
      type: "falling",
      turn: player.turn,
      cells: player.game.field.cells(player.falling),
    };
    // The server drops one for a turn that is not open yet, so a new turn is a reason to repeat it.
    const text = JSON.stringify([falling, this.own?.pieces]);
    if (text === this.#fallingSent.text) return;
    this.#fallingSent = { at: now, text };
    this.#connection.send(falling);
  }

  /**
   * @param {Happening & { kind: "lock" }} lock
   * @param {number} now
   */
  #lock({ place, piece, cleared }, now) {
    this.#connection.send({ type: "place", ...place });
    this.#lockedAt = now;
    this.#flash = { at: now, locked: cleared.length > 0 ? [] : place.cells, clearing: cleared };
    if (cleared.length === 0 && !place.spin) return;
    const spin =
      place.spin && `${piece}-spin${piece === "T" && place.spin === "mini" ? " mini" : ""}`;
    const text = spin ? `${spin} ${CLEARS[cleared.length].toLowerCase()}` : CLEARS[cleared.length];
    this.#callouts[this.seat ?? 0] = { text: text.trim(), sent: 0, until: now + CALLOUT };
    sound(spin || cleared.length === 4 ? "bigClear" : "clear");
  }

  /**
   * What the player has to be told now, if anything.
   * @param {number} now
   */
  urgent(now) {
    const player = this.#player;
    if (!player || !this.isIn) return "";
    if (player.warning !== null) return `This piece drops in ${player.warning}`;
    const slow = this.#seats.filter((seat, index) => seat.thinking && index !== this.seat);
    const waits = !player.falling && this.#rules.lead === 0 && now > this.#lockedAt + SLOW_ROUND;
    return waits && slow.length > 0 ? `Waiting for ${slow.map((it) => it.name).join(", ")}` : "";
  }

  /**
   * Draws what has changed.
   * @param {number} now
   */
  draw(now) {
    for (const [index, seat] of this.#seats.entries()) {
      if (!seat) continue;
      if (now > (this.#callouts[index]?.until ?? Infinity)) {
        this.#callouts[index] = undefined;
        this.#changed.add(index);
      }
      const state = {
        ...seat,
        clear: this.#callouts[index]?.text,
        sent: this.#callouts[index]?.sent,
      };
      if (index === this.seat) this.#drawOwn(index, state, now);
      else if (this.#changed.has(index)) this.stage.draw(index, state);
    }
    this.#changed.clear();
  }

  /**
   * @param {number} index
   * @param {SeatState} seat
   * @param {number} now
   */
  #drawOwn(index, seat, now) {
    this.stage.showStats(this.#stats(seat, now));
    // No `update` follows the last placement, so the prediction stays on show.
    const state = { ...seat, ...this.#predicted(now) };
    const text = JSON.stringify(state);
    if (text !== this.#ownDrawn) this.stage.draw(index, state);
    this.#ownDrawn = text;
  }

  /**
   * @param {number} now
   * @returns {Partial<SeatState>}
   */
  #predicted(now) {
    const player = this.#player;
    if (!player) return {};
    const { field } = player.game;
    const falling = this.isIn ? player.falling : null;
    // Where play goes on above the top, the board scrolls.
    const top = Math.max(0, ...(falling ? field.cells(falling) : []).map(([, y]) => y + 1));
    const hidden = Math.max(0, top - this.stage.rows);
    /** @type {(cells: Cell[]) => Cell[]} */
    const inView = (cells) => cells.flatMap(([x, y]) => (y < hidden ? [] : [[x, y - hidden]]));
    const flash = this.#flash ? 1 - (now - this.#flash.at) / FLASH : 0;
    return {
      ...player.holdAndNext,
      ...(flash > 0 && hidden === 0 && { ...this.#flash, flash }),
      board: field.rows.slice(hidden).toReversed(),
      piece: null,
      isHoldUsed: player.hasSwapped,
      falling: falling ? { piece: falling.piece, cells: inView(field.cells(falling)) } : undefined,
      ghost: falling && preferences.ghost ? inView(field.cells(field.landing(falling))) : [],
    };
  }

  /**
   * @param {SeatState} seat
   * @param {number} now
   * @returns {[string, string][]}
   */
  #stats({ pieces, lines, attack, score }, now) {
    const { max_pieces, max_lines, max_time } = this.#settings;
    const seconds = (Math.min(now, this.#endedAt) - this.#first.at) / 1e9;
    /** @param {number} count */
    const rate = (count) => count / Math.max(1, seconds);
    /** @type {(count: number, goal: unknown) => string} */
    const toward = (count, goal) => (Number(goal) > 0 ? `${count}/${goal}` : formatCount(count));
    const time = Number(max_time) > 0 ? Math.max(0, Math.ceil(max_time - seconds)) : seconds;
    /** @type {[string, string]} */
    let main = ["Score", formatCount(score)];
    if (this.#seats.length > 1) main = ["APM", (60 * rate(attack - this.#first.attack)).toFixed(1)];
    else if (Number(max_pieces) > 0) main = ["Pieces", toward(pieces, max_pieces)];
    return [
      main,
      ["Lines", toward(lines, max_lines)],
      ["PPS", rate(pieces - this.#first.pieces).toFixed(2)],
      ["Time", this.#first.pieces === 0 ? formatTime(time) : "–"],
    ];
  }
}
