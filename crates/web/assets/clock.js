import { MS } from "./auto-repeat.js";

/** Playing time in nanoseconds, which stands still during a pause. */
export class Clock {
  #skipped = 0;
  #stoppedAt = Infinity;

  now(time = performance.now()) {
    return Math.round((Math.min(time, this.#stoppedAt) - this.#skipped) * MS);
  }

  get isStopped() {
    return this.#stoppedAt !== Infinity;
  }

  set isStopped(isStopped) {
    if (isStopped === this.isStopped) return;
    if (!isStopped) this.#skipped += performance.now() - this.#stoppedAt;
    this.#stoppedAt = isStopped ? performance.now() : Infinity;
  }
}
