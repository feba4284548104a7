// The list of games, with its filters and pages.

import { address, DATA, GAMES, outcome, STANDINGS } from "./data.js";
import { counted, el, formatCount, ordinal } from "./dom.js";
import { badge, entrantLink, inert, note, table, warning } from "./parts.js";

/** @import { Played, Seat, View } from "./data.js" */

const PAGE_GAMES = 50;

/**
 * What `show` can ask for of the chosen entrant, or of anyone.
 * @type {Record<string, { label: string, test: (game: Played, seat: Seat) => boolean, own?: true }>}
 */
const KINDS = {
  wins: { label: "Wins", own: true, test: (game, seat) => outcome(game, seat) === "won" },
  draws: { label: "Draws", test: (game, seat) => outcome(game, seat) === "drew" },
  losses: { label: "Losses", own: true, test: (game, seat) => outcome(game, seat) === "lost" },
  forfeits: { label: "Forfeits", test: (_, seat) => seat.forfeit !== null },
  output: { label: "With error output", test: (_, seat) => seat.hasOutput },
};

/** @typedef {{ of?: string | null, against?: string | null, show?: string | null }} Filter */

/** @param {Filter} filter */
export function gamesOf({ of, against, show }) {
  const test = show && Object.hasOwn(KINDS, show) ? KINDS[show].test : () => true;
  return GAMES.filter(
    (game) =>
      game.seats.some((seat) => (!of || seat.name === of) && test(game, seat)) &&
      (!against || game.seats.some((seat) => seat.name === against)),
  );
}

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function gamesView(query) {
  const filter = { of: query.get("of"), against: query.get("against"), show: query.get("show") };
  const games = gamesOf(filter);
  const pages = Math.max(1, Math.ceil(games.length / PAGE_GAMES));
  const page = Math.min(Math.max(Math.trunc(Number(query.get("page"))) || 1, 1), pages);
  const shown = games.slice((page - 1) * PAGE_GAMES, page * PAGE_GAMES);
  /** @type {(to: number, text: string) => Node} */
  const turn = (to, text) => {
    const href = address({ games: "", ...filter, page: to });
    return to !== page && to >= 1 && to <= pages ? el("a", { href }, text) : el("span", {}, text);
  };
  const position = el("b", {}, `${formatCount(page)} of ${formatCount(pages)}`);
  const nodes = [
    el("h2", { className: "unseen" }, "Games"),
    DATA.unlisted > 0 &&
      warning(`The tables also count ${counted(DATA.unlisted, "game")} that are not listed.`),
    filters(filter, games.length),
    games.length > 0 ? gameTable(shown, filter.of) : note("No game fits these choices."),
    pages > 1 &&
      el(
        "nav",
        { className: "pages", ariaLabel: "Pages" },
        turn(1, "First"),
        turn(page - 1, "Previous"),
        position,
        turn(page + 1, "Next"),
        turn(pages, "Last"),
      ),
  ];
  return { title: filter.show === "forfeits" ? "Forfeits" : "Games", nodes };
}

/**
 * @param {Filter} filter
 * @param {number} found
 */
function filters(filter, found) {
  /** @type {(key: keyof Filter, label: string, choices: string[][]) => Node} */
  const choose = (key, label, choices) => {
    const options = choices.map(([value, text]) =>
      el("option", { value, selected: value === filter[key] }, text),
    );
    const select = el("select", { id: `filter-${key}` }, ...options);
    select.onchange = () => {
      location.hash = address({ games: "", ...filter, [key]: select.value || null });
    };
    return el("label", {}, el("span", {}, label), select);
  };
  const names = STANDINGS.map((it) => it.name).sort(
    new Intl.Collator("en", { numeric: true }).compare,
  );
  const entrants = [["", "Anyone"], ...names.map((name) => [name, name])];
  const kinds = Object.entries(KINDS).filter(
    ([key, kind]) =>
      key === filter.show || ((filter.of || !kind.own) && !(DATA.redacted && key === "output")),
  );
  return el(
    "form",
    { className: "filters" },
    choose("of", "Entrant", entrants),
    choose("against", "Against", entrants),
    choose("show", "Show", [["", "All games"], ...kinds.map(([key, kind]) => [key, kind.label])]),
    el("output", {}, counted(found, "game")),
  );
}

/**
 * @param {Played[]} games
 * @param {string | null} [name] the entrant from whose side they are seen
 */
export function gameTable(games, name) {
  /** @param {Played} game */
  const result = (game) => {
    const seat = game.seats.find((it) => it.name === name);
    if (!seat) return null;
    const kind = outcome(game, seat);
    return badge(kind, kind === "lost" && game.seats.length > 2 ? ordinal(seat.place) : kind);
  };
  const list = table(
    "Games",
    [
      {
        title: "Game",
        kind: "text",
        cell: (game) =>
          el(
            "a",
            {
              className: "game",
              href: address({ game: game.number }),
              ariaLabel: `Game ${game.number}`,
            },
            String(game.number),
          ),
      },
      Boolean(name) && { title: "Result", kind: "text", cell: result },
      {
        title: "Players",
        kind: "text fill",
        cell: (game) => el("div", {}, ...summary(game), ...remarks(game)),
      },
      {
        title: "Pieces",
        kind: "wide",
        cell: (game) => Math.max(...game.seats.map((it) => it.pieces)),
      },
    ],
    games,
  );
  list.classList.add("games");
  return list;
}

/**
 * Such as "ada beat bob".
 * @param {Played} game
 * @returns {(Node | string)[]}
 */
export function summary(game) {
  const seats = game.seats.toSorted((a, b) => a.place - b.place);
  const parts = seats.flatMap((seat, index) => {
    let joint = ", ";
    if (seat.place === 1) joint = seats.length === 2 ? " drew with " : " and ";
    else if (seats[index - 1]?.place === 1) joint = " beat ";
    return [el("span", { className: "quiet" }, joint), entrantLink(seat.name)];
  });
  return parts.slice(1);
}

/** @param {Played} game */
function remarks(game) {
  const forfeits = game.seats.flatMap(({ name, forfeit }) =>
    forfeit === null
      ? []
      : el(
          "p",
          { className: "cause" },
          el("bdi", {}, name),
          " forfeited: ",
          inert(forfeit.split("\n")[0]),
        ),
  );
  const hasOutput = game.seats.some((seat) => seat.hasOutput);
  return [hasOutput && badge("plain", "error output"), ...forfeits];
}
