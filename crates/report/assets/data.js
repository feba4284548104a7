// What the page was given, and the links between its views.

/** @import { ReplayData } from "./timeline.js" */

/**
 * A line of `standings.json`.
 * @typedef {object} Standing
 * @property {string} name
 * @property {number} rating
 * @property {number | null} rating_error
 * @property {number} games
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {number} forfeits
 * @property {number} fallbacks
 * @property {number} attack
 * @property {number} defence
 * @property {number} risk
 * @property {number | null} thinking_ms
 * @property {number | null} points
 * @property {number | null} [mean_nodes]
 * @property {number | null} [mean_depth]
 * @property {number | null} [group] set if some groups never met
 */

/**
 * @typedef {[above: number, level: number, below: number]} Tally
 * @typedef {{ elo: number[], llr: number, bounds: number[], verdict: string }} Sprt
 * @typedef {[number, number, number, number, number, number, number | null, number]} SeatRow
 */

/**
 * What `standings.json` holds.
 * @typedef {object} Tables
 * @property {string} about
 * @property {Standing[]} standings
 * @property {Tally[][]} cross
 * @property {Sprt | null} sprt
 * @property {{ name: string, reason: string }[] | null} [left_out]
 */

/**
 * What `page.rs` writes.
 * @typedef {object} Data
 * @property {string} title
 * @property {boolean} redacted
 * @property {Tables} tables
 * @property {string[]} entrants
 * @property {string} folder
 * @property {string[]} batches
 * @property {string[]} causes
 * @property {[number, number | null, string | null, SeatRow[]][]} games
 * @property {number} unlisted
 */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number} place
 * @property {number} pieces
 * @property {number} lines
 * @property {number} attack
 * @property {number} micros all its thinking
 * @property {string | null} forfeit
 * @property {boolean} hasOutput
 */

/**
 * @typedef {{ number: number, batch: number | null, file: string | null, seats: Seat[] }} Played
 * @typedef {{ replay: ReplayData | null, cut: boolean, errors: (string | null)[] }} Details
 * @typedef {{ title: string, nodes: (Node | false | null)[], open?: () => () => void }} View
 */

/** @type {Data} */
export const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const STANDINGS = DATA.tables.standings;

/** By number. @type {Played[]} */
export const GAMES = DATA.games.map(([number, batch, file, rows]) => {
  const seats = rows.map(([entrant, place, pieces, lines, attack, micros, cause, output]) => {
    const forfeit = cause === null ? null : DATA.causes[cause];
    const name = DATA.entrants[entrant];
    return { name, place, pieces, lines, attack, micros, forfeit, hasOutput: output > 0 };
  });
  return { number, batch, file, seats };
});

/**
 * A win is first place alone, and a draw a shared one.
 * @param {Played} game
 * @param {Seat} seat
 */
export function outcome(game, seat) {
  if (seat.place > 1) return "lost";
  return game.seats.some((other) => other !== seat && other.place === 1) ? "drew" : "won";
}

/**
 * Microseconds a piece, unless it placed none.
 * @param {Seat} seat
 */
export function thinking(seat) {
  return seat.pieces > 0 ? seat.micros / seat.pieces : null;
}

/**
 * A link within the page. An empty text stands for a key alone, and absent values are left out.
 * @param {Record<string, string | number | null | undefined>} parts
 */
export function address(parts) {
  const present = Object.entries(parts).filter(
    ([, value]) => value !== null && value !== undefined,
  );
  const words = present.map(([key, value]) =>
    value === "" ? key : `${key}=${encodeURIComponent(String(value))}`,
  );
  return `#${words.join("&")}`;
}

/**
 * A game's replay and error output. It fails if the file is not beside the page.
 * @param {Played} game
 * @returns {Promise<Details | undefined>}
 */
export async function loadDetails({ number, batch }) {
  if (batch === null) return undefined;
  const name = DATA.batches[batch];
  const shared = /** @type {{ stackboutBatches?: Record<string, [number, Details][]> }} */ (
    globalThis
  );
  if (!shared.stackboutBatches?.[name]) {
    const script = document.createElement("script");
    await new Promise((onload, onerror) => {
      document.head.append(
        Object.assign(script, { src: `${DATA.folder}/${name}`, onload, onerror }),
      );
    }).finally(() => script.remove());
  }
  return shared.stackboutBatches?.[name]?.find(([game]) => game === number)?.[1];
}
