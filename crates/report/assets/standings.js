// The standings, and the cross table.

import { address, DATA, STANDINGS } from "./data.js";
import { counted, el, formatCount } from "./dom.js";
import {
  entrantLink,
  figureTiles,
  hasPlaced,
  marginOf,
  note,
  output,
  shareOf,
  styleOf,
  table,
  thinkingOf,
  warning,
} from "./parts.js";

/** @import { Sprt, Standing, Tally, View } from "./data.js" */

/** A larger cross table is slow to draw and of no use to read. */
const MOST_CROSSED = 64;

/** @returns {View} */
export function standingsView() {
  const { sprt } = DATA.tables;
  /** @param {(line: Standing) => unknown} has */
  const any = (has) => STANDINGS.some(has);
  const hasGroups = any((it) => typeof it.group === "number");
  const plot = ratingPlot();
  const standings = table(
    "Standings",
    [
      { title: "#", kind: "rank", cell: (_, index) => index + 1 },
      { title: "Entrant", kind: "text", cell: (it) => entrantLink(it.name) },
      hasGroups && { title: "Group", cell: (it) => it.group },
      any((it) => it.points !== null) && {
        title: "Points",
        kind: "strong",
        cell: (it) => it.points,
      },
      { title: "Rating", kind: "strong", cell: (it) => it.rating.toFixed(0) },
      { title: "95%", kind: "quiet wide", cell: marginOf },
      { title: "", kind: "plot wide", cell: plot },
      { title: "Won", cell: (it) => it.wins },
      { title: "Drew", cell: (it) => it.draws },
      { title: "Lost", cell: (it) => it.losses },
      any((it) => it.forfeits) && { title: "Forfeits", kind: "wide", cell: forfeitsLink },
      any((it) => it.fallbacks) && { title: "Fallbacks", kind: "wide", cell: (it) => it.fallbacks },
      { title: "Attack", kind: "wide", cell: (it) => styleOf(it, "attack") },
      { title: "Defence", kind: "wide", cell: (it) => styleOf(it, "defence") },
      { title: "Risk", kind: "wide", cell: (it) => styleOf(it, "risk") },
      { title: "Thinking", kind: "wide", cell: thinkingOf },
    ],
    STANDINGS,
  );
  standings.classList.add("standings");
  const nodes = [
    el("h2", { className: "unseen" }, "Standings"),
    sprt && sprtTiles(sprt),
    hasGroups && warning("Some groups never met. Ratings can be compared only within a group."),
    remark(
      STANDINGS.filter((it) => it.games > 0 && !hasPlaced(it)),
      "These placed no piece, so their ratings say nothing: ",
    ),
    remark(
      STANDINGS.filter((it) => it.fallbacks > 0),
      "A built-in bot made some placements (fallbacks) for: ",
    ),
    STANDINGS.length > 0 ? standings : note("No match had two players and a result."),
    note(
      "Ratings are on the Elo scale, with a mean of 1,500. ",
      el(
        "span",
        { className: "wide" },
        "Each has its 95% interval. Attack is garbage sent per 100 lines, defence is lines a game, risk is the mean height of a piece, and thinking is the mean time for a piece. ",
      ),
      "Choose an entrant for its figures and games.",
    ),
    ...leftOut(),
  ];
  return { title: "", nodes };
}

/**
 * @param {Standing[]} lines
 * @param {string} text
 */
function remark(lines, text) {
  const names = lines.flatMap((line) => [", ", entrantLink(line.name)]).slice(1);
  return lines.length > 0 && warning(text, ...names);
}

/** @param {Standing} line */
function forfeitsLink({ name, forfeits }) {
  return (
    forfeits && el("a", { href: address({ games: "", of: name, show: "forfeits" }) }, forfeits)
  );
}

/** Returns what draws an entrant's rating and interval, on one scale for all. */
function ratingPlot() {
  const low = Math.min(...STANDINGS.map((it) => it.rating - (it.rating_error ?? 0)));
  const high = Math.max(...STANDINGS.map((it) => it.rating + (it.rating_error ?? 0)));
  /** @param {number} rating */
  const percent = (rating) => `${(100 * (rating - low)) / (high - low || 1)}%`;
  /** @param {Standing} line */
  return ({ rating, rating_error: error }) => {
    if (error === null) return null;
    const interval = el("span");
    interval.style.left = percent(rating - error);
    interval.style.width = percent(low + 2 * error);
    return el("div", { className: "interval", ariaHidden: "true" }, interval);
  };
}

/** @param {Sprt} sprt */
function sprtTiles({ elo: [low, high], llr, bounds: [floor, ceiling], verdict }) {
  const [first] = DATA.entrants;
  const [nearer, further] = verdict === "h1" ? [high, low] : [low, high];
  const isDecided = verdict === "h0" || verdict === "h1";
  return figureTiles([
    isDecided
      ? ["SPRT", verdict.toUpperCase(), `${first}'s lead is nearer ${nearer} Elo than ${further}`]
      : ["SPRT", "Undecided", `whether ${first}'s lead is nearer ${low} Elo or ${high}`],
    [
      "Log-likelihood ratio",
      llr.toFixed(2),
      `bounds ${floor.toFixed(2)} and ${ceiling.toFixed(2)}`,
    ],
  ]);
}

function leftOut() {
  const failed = DATA.tables.left_out ?? [];
  if (failed.length === 0) return [];
  const entries = failed.map(({ name, reason }) =>
    el(
      "details",
      { className: "card", open: failed.length <= 3 },
      el("summary", {}, el("bdi", {}, name)),
      output(reason),
    ),
  );
  return [el("h2", {}, "Left out"), note("These entries did not pass their check."), ...entries];
}

/** @returns {View} */
export function crossView() {
  const lines = STANDINGS.slice(0, MOST_CROSSED);
  /** @type {(tally: Tally) => string} */
  const spelled = (tally) => tally.map(formatCount).join("-");
  // Many columns leave room only for the score.
  const isBrief = lines.length > 12;
  const columns = lines.map((opponent, column) => ({
    title: String(column + 1),
    kind: "pairing",
    /** @type {(line: Standing, row: number) => Node | null} */
    cell: (line, row) => {
      const tally = DATA.tables.cross[row][column];
      if (!tally.some(Boolean)) return null;
      const share = shareOf(tally);
      const href = address({ games: "", of: line.name, against: opponent.name });
      const title = `${line.name} against ${opponent.name}: ${spelled(tally)}`;
      const link = el(
        "a",
        { href, title, ariaLabel: title },
        isBrief ? (100 * share).toFixed(0) : spelled(tally),
      );
      const colour = share > 0.5 ? "--won" : "--lost";
      link.style.background = `color-mix(in srgb, var(${colour}) ${90 * Math.abs(share - 0.5)}%, transparent)`;
      return link;
    },
  }));
  /** @type {(line: Standing, row: number) => Node} */
  const named = (line, row) =>
    el("span", {}, el("span", { className: "rank" }, row + 1), entrantLink(line.name));
  const cross = table(
    "Cross table",
    [{ title: "Entrant", kind: "text", cell: named }, ...columns],
    lines,
  );
  cross.classList.add("cross");
  const nodes = [
    el("h2", { className: "unseen" }, "Cross table"),
    note(
      isBrief
        ? "Each row's score against each column, in percent; a draw counts half. "
        : "How often each row finished above, level with and below each column. ",
      "Choose a cell for its games.",
    ),
    cross,
    STANDINGS.length > lines.length &&
      note(
        `These are the best ${counted(lines.length, "entrant")}. Each entrant's own page has all its opponents.`,
      ),
  ];
  return { title: "Cross table", nodes };
}
