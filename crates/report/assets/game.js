// One game: its replay, its seats' figures, and their forfeits and error output.

import { address, DATA, GAMES, loadDetails, thinking } from "./data.js";
import { el, formatMicros, ordinal } from "./dom.js";
import { summary } from "./games.js";
import { DASH, entrantLink, note, output, table, timeOrDash, warning } from "./parts.js";
import { ReplayViewer } from "./replay.js";

/** @import { Details, Played, View } from "./data.js" */

/** The pixels of the window's height that the page's header and the controls take. */
const AROUND_BOARDS = 230;

/**
 * @param {number} number
 * @param {number | null} move where it stands still; without one it plays
 * @returns {View | null}
 */
export function gameView(number, move) {
  const index = GAMES.findIndex((game) => game.number === number);
  if (index < 0) return null;
  const game = GAMES[index];
  /** @type {(other: Played | undefined, text: string) => Node} */
  const neighbour = (other, text) =>
    other ? el("a", { href: address({ game: other.number }) }, text) : el("span", {}, text);
  const heading = el(
    "div",
    { className: "heading" },
    el("h2", { className: "subject" }, `Game ${number}`),
    el("p", {}, ...summary(game)),
    el(
      "nav",
      { className: "pages", ariaLabel: "Other games" },
      neighbour(GAMES[index - 1], "Previous"),
      neighbour(GAMES[index + 1], "Next"),
    ),
  );
  const stage = el("div", { className: "stage" }, note("Loading the replay…"));
  const rest = el("div", {}, ...results(game));

  const open = () => {
    /** @type {ReplayViewer | undefined} */
    let viewer;
    /** @param {Details | undefined} details */
    const show = (details) => {
      // The reader may have gone on meanwhile.
      if (!stage.isConnected) return;
      viewer = showReplay(stage, game, details, move);
      rest.replaceChildren(...results(game, details, viewer));
    };
    const explain = () => {
      const folder = el("code", {}, DATA.folder);
      stage.replaceChildren(
        warning(
          "This game's file is missing. Keep the folder ",
          folder,
          " beside this page, and reload.",
        ),
      );
    };
    loadDetails(game).then(show, explain);
    return () => viewer?.destroy();
  };
  return { title: `Game ${number}`, nodes: [heading, stage, rest], open };
}

/**
 * @param {HTMLElement} stage
 * @param {Played} game
 * @param {Details | undefined} details
 * @param {number | null} move
 */
function showReplay(stage, game, details, move) {
  if (!details?.replay) {
    stage.replaceChildren(note("There is no recording of this game."));
    return undefined;
  }
  stage.replaceChildren();
  if (details.cut) stage.append(warning("The recording ends before the game did."));
  for (const [seat, player] of details.replay.players.entries()) {
    player.name = game.seats[seat]?.name ?? "";
    if (game.seats[seat]?.forfeit) player.ending = "forfeited";
  }
  /** @param {number} shown */
  const onMove = (shown) =>
    history.replaceState(null, "", address({ game: game.number, move: shown }));
  const options = { move: move ?? 0, onMove, reserved: AROUND_BOARDS };
  const viewer = new ReplayViewer(stage, details.replay, options);
  if (move === null && !matchMedia("(prefers-reduced-motion)").matches) viewer.play();
  return viewer;
}

/**
 * @param {Played} game
 * @param {Details} [details]
 * @param {ReplayViewer} [viewer]
 */
function results(game, details, viewer) {
  const seats = game.seats
    .map((seat, index) => ({ ...seat, index }))
    .sort((a, b) => a.place - b.place);
  /** @param {{ index: number }} seat */
  const slowest = ({ index }) => {
    const { move = 0, micros = 0 } = viewer?.timeline.slowest[index] ?? {};
    const href = address({ game: game.number, move });
    return move > 0 ? el("a", { href, title: `Move ${move}` }, formatMicros(micros)) : DASH;
  };
  /** @type {HTMLElement[]} */
  const nodes = [
    el("h3", {}, "Result"),
    table(
      "Result",
      [
        { title: "Place", kind: "text", cell: (seat) => ordinal(seat.place) },
        { title: "Entrant", kind: "text", cell: (seat) => entrantLink(seat.name) },
        {
          title: "",
          kind: "text quiet fill wide",
          cell: (seat) =>
            seat.forfeit === null ? details?.replay?.players[seat.index]?.ending : "forfeited",
        },
        { title: "Pieces", kind: "wide", cell: (seat) => seat.pieces },
        { title: "Lines", kind: "wide", cell: (seat) => seat.lines },
        { title: "Attack", kind: "wide", cell: (seat) => seat.attack },
        { title: "Thinking", cell: (seat) => timeOrDash(thinking(seat)) },
        Boolean(viewer) && { title: "Slowest", cell: slowest },
      ],
      seats,
    ),
    note(
      "Thinking is the mean time for a piece.",
      game.file && " The recording is ",
      game.file && el("code", {}, game.file),
    ),
  ];
  /** @type {(name: string, what: string, text: string, open: boolean) => HTMLElement} */
  const folded = (name, what, text, open) =>
    el(
      "details",
      { className: "card", open },
      el("summary", {}, el("bdi", {}, name), what),
      output(text),
    );
  for (const { name, forfeit, index } of seats) {
    const errors = details?.errors[index];
    if (forfeit !== null) nodes.push(folded(name, " forfeited", forfeit, true));
    if (errors) nodes.push(folded(name, "'s error output", errors, false));
  }
  return nodes;
}
