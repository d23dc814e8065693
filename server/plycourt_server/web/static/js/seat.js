// The page as a player: a seat at the referee, which outlasts reloads and lost connections.

import { Connection } from "./connection.js";
import { capitalised } from "./format.js";
import { Game } from "./game.js";
import { currentPass, memory } from "./memory.js";

/**
 * The page's connection as a player, with its game and any offer that is open. It fires `change`
 * whenever one of its fields has changed.
 */
export class Seat extends EventTarget {
  /** @type {Game | null} */
  game = null;
  /** @type {Start | null} A tournament's game, which waits until the person goes on to it. */
  next = null;
  /** @type {Waiting | null} */
  waiting = null;
  /** @type {"mine" | "theirs" | null} */
  rematchOffer = null;
  /** Why the last thing that was asked for did not happen. */
  refusal = "";
  /** Whether a tournament gave this seat, so that its games come unasked. */
  invited = false;

  #connection = new Connection({
    hello: () => ({
      token: this.#token ?? currentPass(),
      only_if_vacant: !memory.seat.value,
      name: memory.name.value,
      person: true,
    }),
    receive: (message) => this.#receive(message),
    changed: () => this.#changed(),
  });
  /** @type {string | null} */
  #token = null;
  /** @type {string | null} */
  #name = null;
  #connections = 0;
  #readiesDue = 0;
  #isWatched = false;
  /** @type {object | null} A request for a game, until the referee has answered it. */
  #request = null;

  get trouble() {
    const { down, stopped, crowding } = this.#connection;
    return down && !stopped && (this.waiting || this.#request || this.next || !this.#isIdle)
      ? (crowding ?? "The connection to the server is lost. Your seat is kept; trying again…")
      : null;
  }

  /** Whether the server has been stopped. */
  get stopped() {
    return this.#connection.stopped;
  }

  get #isIdle() {
    return !this.game || !!this.game.end;
  }

  /** @param {string | null} token Nothing is done without one, or if it is in use already. */
  take(token) {
    if (token && token !== this.#token) {
      this.#token = token;
      this.#connection.open();
    }
  }

  /** Take up the seat that this browser last had, unless this tab has one. */
  resume() {
    this.take(this.#token ?? memory.lastSeat.value);
  }

  /**
   * No game begins, and so no clock runs, until the person can see it.
   * @param {boolean} isWatched
   */
  watch(isWatched) {
    this.#isWatched = isWatched;
    this.#sayReady();
  }

  /**
   * Ask for a game, taking a seat first if need be.
   * @param {object} request
   * @param {string} [name]
   */
  request(request, name = memory.name.value ?? "") {
    if (this.#request || !this.#isIdle) {
      return;
    }
    [this.#request, this.refusal] = [request, ""];
    if (name !== (memory.name.value ?? "")) {
      memory.name.value = name;
      this.#leave();
    }
    if (!this.#connection.send(request)) {
      this.#connection.open();
    }
    this.#changed();
  }

  goOn() {
    if (this.next) {
      [this.game, this.next, this.refusal] = [new Game(this.next), null, ""];
      this.#sayReady();
      this.#changed();
    }
  }

  /** @param {string} move */
  move(move) {
    if (this.game?.turn && this.game.isTheirs) {
      this.#deliver(this.game, { type: "move", turn: this.game.turn.id, move });
    } else {
      this.#refuse(this.game?.unconfirmed ? "your move is on its way" : "it is not your turn");
    }
    this.#changed();
  }

  /** @param {"hint" | "undo"} type */
  aid(type) {
    const game = this.game;
    if (!(game?.turn && game.isTheirs)) {
      this.#refuse("it is not your turn");
    } else if (this.#send({ type, turn: game.turn.id }) && type === "hint") {
      game.advice = "asked";
    }
    this.#changed();
  }

  /** Give up the game, or withdraw or decline an offer. */
  resign() {
    if (this.game && !this.game.end) {
      this.#deliver(this.game, { type: "resign" });
    } else if (this.#send({ type: "resign" })) {
      this.waiting = this.rematchOffer = null;
    }
    this.#changed();
  }

  leaveGame() {
    if (this.rematchOffer) {
      this.resign();
    }
    memory.dismissedGame.value = `${this.#token}/${this.game?.id}`;
    this.game = null;
    this.forgetRefusal();
  }

  forgetRefusal() {
    this.refusal = "";
    this.#changed();
  }

  /**
   * It is sent again by each new connection, until the referee has acted on it.
   * @param {Game} game
   * @param {Game["unconfirmed"]} message
   */
  #deliver(game, message) {
    [game.unconfirmed, this.refusal] = [message, ""];
    game.sentBy = this.#connections;
    this.#connection.send({ ...message, lenient: true });
  }

  /** @param {object} message */
  #send(message) {
    const sent = this.#connection.send(message);
    this.refusal = sent ? "" : "That was not sent, because the connection is lost.";
    return sent;
  }

  /** @param {string} why */
  #refuse(why) {
    this.refusal = `${capitalised(why)}.`;
  }

  #sayReady() {
    const isDue = !this.#isIdle && !this.next && (this.game?.board || this.#isWatched);
    while (isDue && this.#readiesDue > 0) {
      this.#readiesDue -= 1;
      this.#connection.send({ type: "ready" });
    }
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "welcome") {
      this.#welcomed(message);
    } else if (message.type === "waiting") {
      [this.waiting, this.game, this.#request] = [message, null, null];
    } else if (message.type === "rematch_offer") {
      this.#hearOfRematch(message.by);
    } else if (message.type === "start") {
      this.#started(message);
    } else if (message.type === "error" && message.fatal) {
      this.#turnedOut(message.message);
    } else if (message.type === "error") {
      this.#request = null;
      this.game?.refuse();
      this.#refuse(message.message);
    } else {
      if ("game_id" in message && message.game_id === this.next?.game_id) {
        this.goOn(); // it is under way already, or over
      }
      this.#follow(message);
    }
    this.#changed();
  }

  /** @param {Start} start */
  #started(start) {
    const isKnown = !this.#isIdle && this.game?.id === start.game_id;
    this.#readiesDue += 1;
    this.waiting = this.rematchOffer = this.#request = null;
    if (!isKnown && this.invited) {
      this.next = start;
    } else if (!isKnown) {
      [this.game, this.refusal] = [new Game(start), ""];
    }
    this.#sayReady();
    if (isKnown && this.game?.unconfirmed?.type === "resign") {
      this.#deliver(this.game, this.game.unconfirmed);
    }
  }

  /** @param {Message} message */
  #follow(message) {
    const game = this.game;
    if (game && message.type === "board") {
      this.refusal = game.see(message) ? "" : this.refusal;
      this.#sayReady();
    } else if (game && message.type === "turn") {
      this.#takeTurn(game, message);
    } else if (game && message.type === "advice" && message.turn === game.turn?.id) {
      game.advice = message;
    } else if (game && message.type === "presence") {
      game.away = message.away;
    } else if (game && message.type === "end") {
      game.finish(message);
      this.refusal = "";
    }
  }

  /**
   * @param {Game} game
   * @param {Turn} turn
   */
  #takeTurn(game, turn) {
    game.ask(turn);
    if (game.unconfirmed && game.sentBy !== this.#connections) {
      this.#deliver(game, game.unconfirmed);
    }
    const wantsHint = memory.everyTurnHints.value && game.start.allows.includes("hint");
    if (wantsHint && game.isTheirs && !game.advice) {
      game.advice = "asked";
      this.#connection.send({ type: "hint", turn: turn.id });
    }
  }

  /** @param {string | null} by */
  #hearOfRematch(by) {
    const isMine = by === this.#name;
    if (by === null && this.rematchOffer === "mine") {
      this.#refuse(`the rematch is off: ${this.game?.start.opponent} has left, or declined`);
    }
    this.rematchOffer = by === null ? null : isMine ? "mine" : "theirs";
    this.#request = isMine ? null : this.#request;
  }

  /** @param {Welcome} welcome */
  #welcomed(welcome) {
    const last = welcome.last_game;
    [this.#name, this.#readiesDue, this.invited] = [welcome.name, 0, welcome.token === null];
    this.#connections += 1;
    this.dispatchEvent(new Event("connected"));
    this.#token = memory.seat.value = memory.lastSeat.value = welcome.token ?? this.#token;
    this.waiting = this.next = this.rematchOffer = null;
    if (!welcome.playing || this.#isIdle || this.game?.id === last?.end.game_id) {
      const isDismissed = memory.dismissedGame.value === `${this.#token}/${last?.end.game_id}`;
      this.game = last && !isDismissed ? Game.ended(last) : null;
    }
    if (this.#request && !welcome.playing) {
      this.#connection.send(this.#request);
    }
  }

  /**
   * A seat that is gone matters only to somebody who was waiting or playing.
   * @param {string} why
   */
  #turnedOut(why) {
    const isStale = this.#token !== null && !this.#connection.isAdmitted;
    const retry = isStale && this.#request;
    if (this.waiting || this.next || !this.#isIdle) {
      this.#refuse(isStale ? "the server has been restarted, and your seat is gone" : why);
      this.game = null;
    } else if (!isStale) {
      this.#refuse(why);
    }
    this.#leave();
    this.waiting = this.next = this.rematchOffer = null;
    this.#request = retry || null;
    if (retry) {
      this.#connection.open();
    }
  }

  #leave() {
    this.#connection.close();
    this.#token = memory.seat.value = null;
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
