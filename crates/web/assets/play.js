// The browser's client: follows the server's messages, and decides what is on the screen.

import { AutoRepeat, MS } from "./auto-repeat.js";
import { log, openChat, setUpChat } from "./chat.js";
import { Clock } from "./clock.js";
import { Connection } from "./connection.js";
import { listen } from "./controls.js";
import { byId, ordinal, setText } from "./dom.js";
import { enter, followRefusal, joinWith } from "./joining.js";
import { LiveMatch } from "./live-match.js";
import { describeRoom, setUpCard, showCard, verdict } from "./lobby.js";
import { ask, rememberSeat } from "./my-imitator.js";
import { sentence, toast } from "./notices.js";
import { preferences, savePreferences } from "./preferences.js";
import { setUpSettings, showKeys } from "./settings.js";
import { sound } from "./sound.js";
import { Stage } from "./stage.js";

/** @import { Control } from "./auto-repeat.js" */
/** @import { RuleData } from "./falling.js" */
/** @import { Plan, Site } from "./joining.js" */
/** @import { Lobby, Queue, Result, Room } from "./lobby.js" */
/** @import { Action } from "./preferences.js" */

/** A result waits for this long, and until the keys rest, so that none presses a button. */
const RESULT_DELAY_MS = 800;
/** A hidden tab's timers come about a second apart. */
const HIDDEN_TICK_MS = 1000;
const RETRY_MS = 1000;
const root = byId("client");

/** @type {Map<string, Promise<RuleData>>} */
const knownRules = new Map();

/** @param {Record<string, any>} settings */
function fetchRules(settings) {
  const address = `/play/rules?${new URLSearchParams(settings)}`;
  const rules = knownRules.get(address) ?? ask("GET", address);
  knownRules.set(address, rules);
  rules.catch(() => knownRules.delete(address));
  return rules;
}

export class Client {
  /** @type {Plan} */
  plan = JSON.parse(root.dataset.plan ?? "");
  /** @type {Site} */
  site = JSON.parse(root.dataset.site ?? "");
  /** The name that the server has given. */
  me = "";
  /** @type {Room | undefined} */
  room;
  /** @type {Lobby | undefined} */
  lobby;
  /** @type {Result | undefined} */
  result;
  /** @type {Queue | undefined} */
  queue;
  connection = new Connection(this.site.account !== null, {
    message: (message) => this.#receive(message),
    lost: () => this.#setConnected(false),
    ended: (refusal) => {
      this.#setConnected(false, false);
      followRefusal(this, refusal);
    },
  });

  #isPrivate = this.plan.kind === "imitate" || this.plan.kind === "private";
  /** Whether others can come into the room. */
  isShared = !this.#isPrivate && this.plan.kind !== "rated";
  #clock = new Clock();
  #repeat = new AutoRepeat(preferences);
  /** @type {RuleData | undefined} */
  #rules;
  /** The match that is on, or the last one. @type {LiveMatch | undefined} */
  #match;
  #isMatchOn = false;
  /** The empty boards of a countdown. @type {Stage | undefined} */
  #preview;
  #startsAt = Infinity;
  /** When the result is to be shown, unless it is already. */
  #cardAt = 0;
  #lastResult = 0;
  #isConnected = false;
  #isTrying = false;
  /** Whether you are to be ready again when this tab is seen again. */
  #isReadyOnReturn = false;
  /** Whether you have said that you are ready, and the room does not show it yet. */
  #hasSaidReady = false;
  /** Messages are handled in order, also while one waits for its rules. */
  #handled = Promise.resolve();
  #releaseKeys = listen({
    wants: (action) => this.#wants(action),
    press: (action, time) => this.#press(action, this.#clock.now(time)),
    release: (action, time) => {
      this.#match?.advance(this.#clock.now(time));
      this.#repeat.release(/** @type {Control} */ (action));
    },
  });

  constructor() {
    this.#setUpButtons();
    this.#applyPreferences();
    document.addEventListener("visibilitychange", () => this.#followVisibility());
    addEventListener("blur", () => this.#isPrivate && this.#pause(true));
    // A page that comes back from the browser's cache has lost its connection.
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    // Without frames, the piece has to be dropped a tick early to be in time.
    const tick = () => document.hidden && !this.#clock.isStopped && this.#advance(HIDDEN_TICK_MS);
    setInterval(tick, HIDDEN_TICK_MS / 2);
    const frame = () => {
      requestAnimationFrame(frame);
      this.#frame();
    };
    frame();
    enter(this);
  }

  /** @param {boolean} isConnected */
  #setConnected(isConnected, isTrying = !isConnected) {
    [this.#isConnected, this.#isTrying] = [isConnected, isTrying];
    this.#match?.interrupt();
    this.#show();
  }

  /** @param {any} message */
  #receive(message) {
    this.#handled = this.#handled.then(() => this.#handle(message)).catch(reportError);
  }

  /** @param {any} message */
  async #handle(message) {
    if (message.type === "room" || message.type === "start") {
      const rules = await fetchRules(message.rules).catch(
        () => new Promise((resolve) => setTimeout(resolve, RETRY_MS)),
      );
      // Coming back repeats both messages.
      if (!rules) return this.connection.open(this.connection.join, this.connection.token);
      this.#rules = rules;
    }
    const now = this.#clock.now();
    switch (message.type) {
      case "update":
      case "turn":
      case "falling": {
        const wasIn = this.#match?.isIn;
        if (message.match === this.#match?.number) this.#match?.handle(message, now);
        if (wasIn === this.#match?.isIn) return;
        break;
      }
      case "welcome":
        this.#welcome(message);
        break;
      case "lobby":
        this.lobby = message;
        return;
      case "room":
        this.#followRoom(message);
        break;
      case "queue":
        [this.queue, this.room, this.result] = [message, undefined, undefined];
        break;
      case "start":
        this.#start(message);
        break;
      case "result":
        this.#conclude(message, now);
        break;
      case "chat":
        return log(message.name, message.text);
      case "error":
        this.#match?.handle(message, now);
        if (message.code === "timed_out") toast("Time was up, so the piece was dropped.");
        else if (message.code === "room_full") toast("Someone else has taken that seat.");
        else if (!["illegal", "wrong_turn", "forfeit"].includes(message.code)) {
          toast(sentence(message.message));
        }
        return;
      default:
        return;
    }
    this.#show();
  }

  /** @param {{ name: string, room: string, isReturn: boolean }} welcome */
  #welcome({ name, room, isReturn }) {
    const { connection, plan } = this;
    // The server repeats a match's start, if that is still on.
    if (this.#match?.isIn && !isReturn && plan.kind !== "rated") {
      toast("You were away for too long, and that match is over.");
    }
    [this.me, this.#isMatchOn, this.queue] = [name, false, undefined];
    this.#setConnected(true);
    if (!isReturn) {
      this.#clearStage();
      [this.#lastResult, this.room] = [0, undefined];
      if (!this.#isPrivate) this.result = undefined;
    }
    if (this.isShared) {
      const { password, watch } = connection.join;
      connection.join = { name, room, password, watch };
      setText(byId("title"), this.site.hasMenu ? `Room ${room}` : "stackbout");
      if (plan.kind !== "watch") this.#takeRoomAddress();
    }
    connection.remember();
    if (isReturn || plan.kind === "rated") return;
    if (plan.fill) connection.send({ type: "fill", bot: plan.fill });
    if (!connection.join.watch && !this.result) this.setReady(true);
  }

  /** A reload then comes back to this room, and the address can be sent on. */
  #takeRoomAddress() {
    const query = new URLSearchParams({ room: String(this.connection.join.room) });
    if (this.site.hasMenu) history.replaceState(null, "", `/play?${query}`);
  }

  /** @param {Room} room */
  #followRoom(room) {
    const before = this.room;
    this.room = room;
    if (this.own?.ready || room.playing) this.#hasSaidReady = false;
    // As after a reload during the countdown.
    const isIdle = !this.own?.ready && !this.#hasSaidReady && !this.#isReadyOnReturn;
    if (this.#isPrivate && isIdle && !room.playing && !this.result) this.setReady(true);
    if (this.#isPrivate && before && this.#canPause) {
      // The server ends a long pause for others' sake, but here nobody is kept waiting.
      const paused = this.#clock.isStopped;
      if (room.paused !== paused) this.connection.send({ type: "pause", paused });
    } else if (room.paused !== (before?.paused ?? false)) {
      this.#clock.isStopped = room.paused;
    }
    if (before && room.members.length > before.members.length && !this.#isPrivate) sound("hold");
    if (before && before.rules.preset !== room.rules.preset) this.result = undefined;

    const wasCounting = this.#startsAt !== Infinity;
    this.#startsAt = room.starts_in_ms === null ? Infinity : performance.now() + room.starts_in_ms;
    if (room.starts_in_ms === null && this.#preview) this.#clearStage();
    // Bots alone rest for a moment, which needs no countdown.
    if (wasCounting || !((room.starts_in_ms ?? 0) > 500) || !this.#rules) return;
    this.#clearStage();
    this.#cardAt = 0;
    const names = room.members.map((member) => member.name).sort();
    this.#preview = Stage.empty(this.#rules, names, this.me);
  }

  #clearStage() {
    (this.#preview ?? this.#match?.stage)?.destroy();
    [this.#preview, this.#match] = [undefined, undefined];
  }

  /** @param {any} start */
  #start(start) {
    if (start.match !== this.#match?.number && this.#rules) {
      this.#clearStage();
      this.#clock.isStopped = this.room?.paused ?? false;
      this.#match = new LiveMatch(start, this.#rules, this.#repeat, this.connection);
      if (start.seat !== null) sound("go");
    }
    [this.#isMatchOn, this.#startsAt, this.result] = [true, Infinity, undefined];
    if (start.seat === null) return;
    if (this.connection.token && this.plan.kind !== "rated") rememberSeat(this.connection.token);
    byId("see-imitator").hidden = true;
    openChat(false);
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (document.hidden) this.#pause(true);
  }

  /**
   * @param {Result} result
   * @param {number} now
   */
  #conclude(result, now) {
    // It is repeated to whoever comes back.
    if (result.match === this.#lastResult) return;
    const match = this.#match?.number === result.match ? this.#match : undefined;
    match?.handle(result, now);
    [this.#lastResult, this.#isMatchOn, this.#clock.isStopped] = [result.match, false, false];
    this.result = { ...result, seconds: match?.seconds ?? null };
    const { standings, series_over } = result;
    log(null, `Result: ${standings.map(({ place, name }) => `${place}.\u00a0${name}`).join(", ")}`);
    if (this.plan.kind === "rated") this.connection.forget();
    if (!match) return;
    const own = standings.find((line) => line.name === this.me);
    if (own) sound(own.ending === "survived" ? "win" : "lose");
    const score = standings.map(({ name, wins }) => `${name} ${wins}`).join(", ");
    if (!series_over) toast(`${verdict(result, this.me)} · ${score}`);
    this.#cardAt = performance.now() + RESULT_DELAY_MS;
  }

  /** You in the room, if you have a seat. */
  get own() {
    return this.room?.members.find((member) => member.name === this.me);
  }

  /** Whether the keys move a piece, or charge for the first one. */
  get #isSteering() {
    const isIn = this.#preview ? this.own : this.#isMatchOn && this.#match?.isIn;
    return Boolean(isIn) && this.#isConnected;
  }

  get #canPause() {
    return this.#isSteering && this.#isMatchOn && this.room?.settings.pausable === true;
  }

  /** @param {boolean} paused */
  #pause(paused) {
    if (!this.#canPause || paused === this.#clock.isStopped) return;
    this.#releaseKeys();
    this.#clock.isStopped = paused;
    this.connection.send({ type: "pause", paused });
    this.#show();
  }

  #restart() {
    this.connection.leave();
    this.#clearStage();
    [this.#isMatchOn, this.#startsAt, this.result, this.#cardAt] = [false, Infinity, undefined, 0];
    joinWith(this.connection, {});
  }

  /**
   * No match is to begin while you look elsewhere, as you do to send the link.
   * @param {boolean} ready
   */
  setReady(ready) {
    this.#isReadyOnReturn = ready && document.hidden;
    this.#hasSaidReady = ready && !document.hidden;
    this.connection.send({ type: "ready", ready: this.#hasSaidReady });
  }

  /** @param {boolean} isSeated */
  setSeated(isSeated) {
    this.connection.send({ type: isSeated ? "take_seat" : "spectate" });
    this.connection.join.watch = !isSeated;
    this.#takeRoomAddress();
    this.connection.remember();
    if (isSeated) this.setReady(true);
  }

  #followVisibility() {
    if (document.hidden) {
      this.#releaseKeys();
      this.#pause(true);
      const isReady = this.own?.ready || this.#hasSaidReady;
      if (isReady && !this.#isMatchOn && this.plan.kind !== "rated") this.setReady(true);
    } else if (this.#isReadyOnReturn) {
      this.setReady(true);
    } else if (this.#isMatchOn && this.#isSteering && !this.#clock.isStopped) {
      toast("The match went on while this tab was hidden.");
    }
    this.#show();
  }

  /** @param {Action} action */
  #wants(action) {
    if (!byId("notice").hidden) return false;
    if (action === "chat") return !byId("chat").hidden;
    if (action === "restart") return this.#isPrivate;
    if (action === "pause") return this.#canPause;
    return this.#isSteering || this.#cardAt > 0;
  }

  /**
   * @param {Action} action
   * @param {number} now
   */
  #press(action, now) {
    if (action === "chat") openChat(true);
    else if (action === "restart") this.#restart();
    else if (action === "pause") this.#pause(!this.#clock.isStopped);
    else if (this.#clock.isStopped) this.#pause(false);
    else if (this.#isMatchOn) this.#match?.press(action, now);
    else if (this.#cardAt === 0) this.#repeat.press(action, now);
    else this.#cardAt = Math.max(this.#cardAt, performance.now() + RESULT_DELAY_MS / 2);
  }

  /** @param {number} ahead milliseconds */
  #advance(ahead) {
    this.#match?.advance(this.#clock.now() + ahead * MS);
  }

  #frame() {
    if (this.#cardAt > 0 && performance.now() > this.#cardAt) {
      this.#cardAt = 0;
      this.#show();
    }
    this.#advance(0);
    this.#match?.draw(this.#clock.now());
    const banner = byId("banner");
    const count = Math.max(1, Math.ceil((this.#startsAt - performance.now()) / 1000));
    const place = this.#isMatchOn && this.#match?.own?.place;
    let text = this.#match?.urgent(this.#clock.now()) ?? "";
    if (this.#isTrying) text = "The connection is lost. Trying to get it back…";
    else if (this.#preview && count < Infinity) text = String(count);
    else if (this.#clock.isStopped)
      text = this.#canPause ? "Paused. Press a key, or tap here." : "Paused";
    else if (place) text = `You are out, in ${ordinal(place)} place`;
    if (text === banner.textContent) return;
    banner.textContent = text;
    banner.className = text === String(count) ? "count" : this.#clock.isStopped ? "paused" : "";
    if (text === String(count)) sound("count");
  }

  /** Brings everything but the boards up to date. */
  #show() {
    const { room, lobby, plan, isShared } = this;
    const isBetween = !this.#isMatchOn && !this.#preview && this.#cardAt === 0;
    const hasContent = this.result || this.queue || (isShared && room);
    const [card, wasHidden] = [byId("card"), byId("card").hidden];
    card.hidden = !(isBetween && hasContent && this.#isConnected);
    if (!card.hidden) {
      showCard(this);
      const isFree = wasHidden || document.activeElement === document.body;
      // A phone would cover the card with its keyboard.
      const wanted = `button.primary${preferences.touch || preferences.name ? "" : ", #imitate input:enabled"}`;
      const first = [...card.querySelectorAll(wanted)].find((it) => it.checkVisibility());
      const isTyping = document.activeElement?.matches("input");
      if (isFree && !isTyping && !this.#hasSaidReady && first instanceof HTMLElement) first.focus();
    }

    let status = this.#isConnected ? "" : this.#isTrying ? "Reconnecting…" : "Not connected";
    if (this.#isConnected && room && (isShared || this.#isMatchOn) && !this.#isPrivate) {
      status =
        describeRoom(room, lobby) + (room.watchers > 0 ? ` · ${room.watchers} watching` : "");
    } else if (this.#isConnected && plan.kind === "imitate") {
      status = `Place ${plan.join.create.max_pieces} pieces, in your own way`;
    }
    setText(byId("status"), status);
    const isAwaited =
      room && room.members.length > 1 && (this.#isReadyOnReturn || this.#isSteering);
    const call =
      document.hidden && isAwaited && !this.#clock.isStopped ? "▶ Come back to play · " : "";
    document.title = `${call}${byId("title").textContent} · stackbout`;

    const hasFreeSeat = room && room.members.length < room.seats;
    const hasChat = !this.#isPrivate && lobby !== undefined && room !== undefined;
    byId("take-seat").hidden = !(isShared && card.hidden && !this.own && hasFreeSeat);
    byId("pause").hidden = !this.#canPause;
    byId("restart").hidden = !this.#isPrivate;
    byId("chat").hidden = !hasChat;
    byId("show-chat").hidden = !hasChat;
    byId("say").hidden = !lobby?.chat || (!isShared && this.result !== undefined);
    // The pad keeps its place for the whole match, so that the boards keep their size.
    const hasBoard = this.#preview ? this.own : (this.#match?.seat ?? null) !== null;
    byId("pad").hidden = !(preferences.touch && hasBoard && card.hidden);
    /** @type {(Action | false | undefined)[]} */
    const actions = ["left", "right", "softDrop", "hardDrop", "clockwise", "anticlockwise"];
    actions.push(this.#rules?.rotate180 && "rotate180", this.#rules?.hold && "hold");
    actions.push(
      room?.settings.pausable && "pause",
      this.#isPrivate && "restart",
      hasChat && "chat",
    );
    showKeys(this.connection.join.watch ? [] : actions.filter((it) => typeof it === "string"));
  }

  #applyPreferences() {
    byId("sound").ariaPressed = String(preferences.sound);
    this.#show();
    (this.#preview ?? this.#match?.stage)?.fit();
  }

  #setUpButtons() {
    setUpCard(this);
    setUpChat(
      (text) => this.connection.send({ type: "chat", text }),
      () => this.#isSteering,
    );
    const opened = () => {
      this.#releaseKeys();
      this.#pause(true);
    };
    setUpSettings(opened, () => this.#applyPreferences());
    byId("pause").onclick = () => this.#pause(!this.#clock.isStopped);
    byId("banner").onclick = () => this.#pause(false);
    byId("restart").onclick = () => this.#restart();
    byId("sound").onclick = () => {
      preferences.sound = !preferences.sound;
      savePreferences();
      this.#applyPreferences();
    };

    for (const link of root.querySelectorAll(".leaves")) {
      link.addEventListener("click", (event) => {
        const isAtStake = this.#isSteering && !this.#isPrivate;
        if (isAtStake && !confirm("Leave, and lose this match?")) event.preventDefault();
        else this.connection.leave();
      });
    }
  }
}

new Client();
