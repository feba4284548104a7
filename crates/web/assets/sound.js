// Short tones, made here so that no file is loaded.

import { preferences } from "./preferences.js";

/**
 * Each has its loudness, the seconds of a note, and its notes in hertz.
 * @satisfies {Record<string, number[]>}
 */
const SOUNDS = {
  shift: [0.03, 0.025, 330],
  rotate: [0.04, 0.035, 494],
  hold: [0.05, 0.04, 392, 523],
  lock: [0.16, 0.07, 131],
  clear: [0.1, 0.06, 523, 659],
  bigClear: [0.12, 0.06, 523, 659, 784, 1047],
  garbage: [0.14, 0.09, 147, 110],
  count: [0.1, 0.12, 440],
  go: [0.1, 0.2, 880],
  win: [0.12, 0.12, 523, 659, 784, 1047, 1319],
  lose: [0.12, 0.16, 392, 311, 262],
};

/** @type {AudioContext | undefined} */
let context;

// Browsers allow sound only after a key or a touch. Opening the device is slow, so the key's own
// frame goes first.
for (const kind of ["keydown", "pointerup"]) {
  addEventListener(kind, () => {
    if (!preferences.sound || context?.state === "running") return;
    setTimeout(() => {
      context ??= new AudioContext();
      context.resume().catch(() => {});
    }, 50);
  });
}

/** @param {keyof typeof SOUNDS} name */
export function sound(name) {
  if (!preferences.sound || context?.state !== "running") return;
  const [loudness, length, ...notes] = SOUNDS[name];
  for (const [index, frequency] of notes.entries()) {
    const start = context.currentTime + index * length;
    const tone = new OscillatorNode(context, { type: "triangle", frequency });
    const fade = new GainNode(context, { gain: 0 });
    fade.gain
      .setValueAtTime(loudness, start)
      .exponentialRampToValueAtTime(0.001, start + 2 * length);
    tone.connect(fade).connect(context.destination);
    tone.start(start);
    tone.stop(start + 2 * length);
  }
}
