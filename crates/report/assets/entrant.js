// One entrant: its figures, thinking times, opponents and games.

import { address, DATA, STANDINGS, thinking } from "./data.js";
import { counted, el, formatCount, formatMicros } from "./dom.js";
import { gamesOf, gameTable } from "./games.js";
import {
  entrantLink,
  figureTiles,
  hasPlaced,
  marginOf,
  note,
  shareOf,
  styleOf,
  table,
  tallyBar,
  thinkingOf,
  warning,
} from "./parts.js";

/** @import { Played, Standing, View } from "./data.js" */

const FIRST_GAMES = 10;
const HISTOGRAM_BARS = 24;

/**
 * @param {string} name
 * @returns {View | null}
 */
export function entrantView(name) {
  const rank = STANDINGS.findIndex((line) => line.name === name);
  if (rank < 0) return null;
  const line = STANDINGS[rank];
  const games = gamesOf({ of: name });
  const nodes = [
    el("h2", { className: "subject" }, el("bdi", {}, name)),
    line.games > 0 &&
      !hasPlaced(line) &&
      warning("It placed no piece, so its rating says nothing."),
    line.fallbacks > 0 &&
      warning(`A built-in bot made ${counted(line.fallbacks, "placement")} for it.`),
    entrantFigures(line, rank),
    el(
      "div",
      { className: "columns" },
      opponents(name, rank),
      el("div", {}, thinkingTimes(name, games), firstGames(name, games)),
    ),
  ];
  return { title: name, nodes };
}

/**
 * @param {Standing} line
 * @param {number} rank
 */
function entrantFigures(line, rank) {
  const points = line.points === null ? "" : `, with ${counted(line.points, "point")}`;
  const group = typeof line.group === "number" ? `, in group ${line.group}` : "";
  const nodes = line.mean_nodes ? `, ${counted(Math.round(line.mean_nodes), "node")}` : "";
  const depth = line.mean_depth ? `, depth ${line.mean_depth.toFixed(1)}` : "";
  return figureTiles([
    ["Rank", rank + 1, `of ${formatCount(STANDINGS.length)}${points}`],
    ["Rating", line.rating.toFixed(0), `${marginOf(line)}${group}`],
    ["Won", line.wins, `drew ${formatCount(line.draws)}, lost ${formatCount(line.losses)}`],
    ["Forfeits", line.forfeits, `in ${counted(line.games, "game")}`],
    ["Attack", styleOf(line, "attack"), "garbage per 100 lines"],
    ["Defence", styleOf(line, "defence"), "lines a game"],
    ["Risk", styleOf(line, "risk"), "mean height of a piece"],
    ["Thinking", thinkingOf(line), `a piece${nodes}${depth}`],
  ]);
}

/**
 * @param {string} name
 * @param {number} rank
 */
function opponents(name, rank) {
  const all = STANDINGS.map((line, index) => ({ line, tally: DATA.tables.cross[rank][index] }));
  const met = all.filter(({ tally }) => tally.some(Boolean));
  const list = table(
    "Opponents",
    [
      { title: "Opponent", kind: "text", cell: ({ line }) => entrantLink(line.name) },
      { title: "Rating", kind: "quiet wide", cell: ({ line }) => line.rating.toFixed(0) },
      {
        title: "Won-drew-lost",
        cell: ({ line, tally }) =>
          el(
            "a",
            { href: address({ games: "", of: name, against: line.name }) },
            tally.map(formatCount).join("-"),
          ),
      },
      { title: "", kind: "fill wide", cell: ({ tally }) => tallyBar(tally) },
      { title: "Score", cell: ({ tally }) => `${(100 * shareOf(tally)).toFixed(0)}%` },
    ],
    met,
  );
  return el(
    "section",
    {},
    el("h3", {}, "Opponents"),
    met.length > 0 ? list : note("It has met nobody."),
  );
}

/**
 * A histogram of its games by the mean time for a piece.
 * @param {string} name
 * @param {Played[]} games
 */
function thinkingTimes(name, games) {
  const times = games.flatMap(({ number, seats }) => {
    const seat = seats.find((it) => it.name === name);
    const micros = seat ? thinking(seat) : null;
    return micros === null ? [] : { number, micros };
  });
  if (times.length === 0) return null;
  times.sort((a, b) => a.micros - b.micros);
  const median = (times[(times.length - 1) >> 1].micros + times[times.length >> 1].micros) / 2;
  const slowest = times[times.length - 1];

  // A few slow games would otherwise squeeze all the others into one bar.
  const highest = Math.max(1, Math.min(slowest.micros, 3 * median));
  const counts = Array(HISTOGRAM_BARS).fill(0);
  for (const { micros } of times) {
    counts[Math.min(Math.floor((HISTOGRAM_BARS * micros) / highest), HISTOGRAM_BARS - 1)] += 1;
  }
  const bars = counts.map((count) => {
    const bar = el("span", { title: counted(count, "game") });
    if (count > 0) bar.style.height = `max(2px, ${(100 * count) / Math.max(...counts)}%)`;
    return bar;
  });
  const end = `${formatMicros(highest)}${slowest.micros > highest ? " or more" : ""}`;
  const chart = el(
    "div",
    { className: "card padded" },
    el("div", { className: "histogram", ariaHidden: "true" }, ...bars),
    el("div", { className: "axis", ariaHidden: "true" }, el("span", {}, "0"), el("span", {}, end)),
    note(
      `Its games, by the mean time for a piece. The median is ${formatMicros(median)}, and the slowest is `,
      el("a", { href: address({ game: slowest.number }) }, `game ${slowest.number}`),
      `, at ${formatMicros(slowest.micros)}.`,
    ),
  );
  return el("section", {}, el("h3", {}, "Thinking time"), chart);
}

/**
 * @param {string} name
 * @param {Played[]} games
 */
function firstGames(name, games) {
  if (games.length === 0) return null;
  const choices = [
    [null, "All"],
    ["wins", "Wins"],
    ["losses", "Losses"],
    ["forfeits", "Forfeits"],
    ["output", "With error output"],
  ];
  const links = choices.map(([show, label]) => {
    const count = gamesOf({ of: name, show }).length;
    const href = address({ games: "", of: name, show });
    return count > 0 && el("a", { href }, `${label} (${formatCount(count)})`);
  });
  return el(
    "section",
    {},
    el("h3", {}, games.length > FIRST_GAMES ? "First games" : "Games"),
    gameTable(games.slice(0, FIRST_GAMES), name),
    el("nav", { className: "pages", ariaLabel: "Its games" }, ...links),
  );
}
