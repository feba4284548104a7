// An imitator's page: waits until it is learned, and plays its game beside its teacher's.

import { Boards } from "./board.js";
import { byId, counted } from "./dom.js";
import { ask, deleteMyImitator, myImitator } from "./my-imitator.js";
import { Timeline } from "./timeline.js";

/** @import { ReplayData } from "./timeline.js" */

const POLL_MS = 250;
const SPEED = 2;
/** A longer pause is cut to this. */
const LONGEST_MS = 3000;
const END_MS = 5000;

const page = byId("imitator");
const { id, name } = page.dataset;
const isMine = myImitator()?.id === id;
page.classList.toggle("mine", isMine);

/** @param {HTMLProgressElement} bar */
async function waitUntilLearned(bar) {
  const learning = await ask("GET", `/imitators/${id}/progress`);
  if (!learning) return location.reload();
  const { ahead, done } = learning;
  bar.value = done;
  if (ahead > 0) byId("stage").textContent = `Waiting for ${counted(ahead, "other imitator")}.`;
  else byId("stage").textContent = done < 0.2 ? "Studying the moves…" : "Practising…";
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  return waitUntilLearned(bar);
}

/** @param {HTMLElement} parent */
async function showSideBySide(parent) {
  /** @type {{ replay: ReplayData, seat: number }[]} */
  const games = await ask("GET", `/imitators/${id}/games`);
  const names = isMine ? ["You", "Your imitator"] : [name ?? "", "The imitator"];
  const sides = games.map(({ replay, seat }, side) => {
    replay.players[seat].name = names[side];
    return { timeline: new Timeline(replay), seat, move: 0, waited: 0 };
  });
  const boards = new Boards(
    parent,
    { ...games[0].replay, previews: 0, hold: false },
    { reserved: 150 },
  );
  const draw = () =>
    boards.draw(
      sides.map((it) => ({ ...it.timeline.seatsAt(it.move)[it.seat], thought: undefined })),
    );

  let [frame, last] = [0, 0];
  /** @param {number} now */
  const advance = (now) => {
    const moves = sides.map((side) => side.move).join();
    for (const side of sides) {
      const { times, end } = side.timeline;
      side.waited += SPEED * Math.min(now - last, 100);
      const wait = Math.min(times[side.move + 1] - times[side.move] || 0, LONGEST_MS);
      if (side.move < end && side.waited >= wait) {
        side.waited -= wait;
        side.move += 1;
      }
    }
    if (sides.every((side) => side.move === side.timeline.end && side.waited > END_MS)) {
      for (const side of sides) Object.assign(side, { move: 0, waited: 0 });
    }
    if (moves !== sides.map((side) => side.move).join()) draw();
    [last, frame] = [now, requestAnimationFrame(advance)];
  };

  const button = byId("watch");
  /** @param {boolean} plays */
  const setPlaying = (plays) => {
    cancelAnimationFrame(frame);
    frame = plays ? requestAnimationFrame(advance) : 0;
    button.textContent = plays ? "Pause" : "Watch";
  };
  button.onclick = () => setPlaying(frame === 0);
  button.hidden = false;
  const isStill = matchMedia("(prefers-reduced-motion)").matches;
  if (isStill) for (const side of sides) side.move = side.timeline.end;
  draw();
  setPlaying(!isStill);
}

const [bar, pair] = [document.querySelector("progress"), document.getElementById("pair")];
if (bar) {
  waitUntilLearned(bar).catch((error) => {
    byId("stage").textContent = error.message;
  });
}
if (pair) {
  showSideBySide(pair).catch((error) => pair.append(error.message));
  byId("delete").onclick = () => {
    if (!confirm("Delete your imitator? Its link will stop working.")) return;
    deleteMyImitator().then(
      () => location.assign("/play"),
      (error) => alert(error.message),
    );
  };
}
