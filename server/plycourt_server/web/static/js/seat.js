// The page as a player: a seat at the referee, which outlasts reloads and lost connections.

import { stamp } from "./clocks.js";
import { Connection } from "./connection.js";
import { capitalised } from "./format.js";
import { currentPass, memory } from "./memory.js";

/**
 * @typedef {object} Game
 * @property {Start} start
 * @property {Board} [board]
 * @property {Turn} [turn] While it awaits an answer.
 * @property {Advice | "asked"} [advice]
 * @property {End} [end]
 */

/** Fires `change` whenever any of its fields has. */
export class Seat extends EventTarget {
  /** @type {Game | null} */
  game = null;
  /** @type {Waiting | null} */
  waiting = null;
  /** Why the last thing that was asked for did not happen. */
  refusal = "";
  /** @type {string | null} */
  trouble = null;
  /** Whether a tournament gave this seat. Its games come unasked, and an illegal move loses. */
  invited = false;

  #connection = new Connection({
    hello: () => {
      return { token: memory.seat.value ?? currentPass(), name: memory.name.value, person: true };
    },
    receive: (message) => this.#receive(message),
    lost: () => {
      this.trouble = "The connection to the server is lost. Your seat is kept; trying again…";
      this.#changed();
    },
  });
  #seated = false;
  /** @type {object | null} */
  #onceSeated = null;

  rejoin() {
    this.#seated = false;
    this.#connection.open();
  }

  /**
   * Send a challenge or accept one, taking a seat first if need be.
   * @param {object} request
   * @param {string} name
   */
  request(request, name) {
    this.refusal = "";
    if (name !== (memory.name.value ?? "")) {
      memory.name.value = name;
      memory.seat.value = null;
      this.#seated = false;
    }
    if (!(this.#seated && this.#connection.send(request))) {
      this.#onceSeated = request;
      this.rejoin();
    }
    this.#changed();
  }

  /** @param {string} move */
  move(move) {
    const turn = this.game?.turn;
    const isNamed = (/** @type {string} */ name) => name.toLowerCase() === move.toLowerCase();
    if (turn && this.invited && !turn.legal_moves.some(isNamed)) {
      this.#refuse(`"${move}" is not legal here; legal moves are ${turn.legal_moves.join(" ")}`);
    } else if (this.#onTurn({ type: "move", move })) {
      delete this.game?.turn;
    }
    this.#changed();
  }

  /** @param {"hint" | "undo"} type */
  aid(type) {
    if (this.#onTurn({ type }) && type === "hint" && this.game) {
      this.game.advice = "asked";
    }
    this.#changed();
  }

  /** Give up the game, or withdraw the challenge. */
  resign() {
    if (this.#send({ type: "resign" })) {
      this.waiting = null;
    }
    this.#changed();
  }

  leaveGame() {
    this.game = null;
    this.refusal = "";
    this.#changed();
  }

  /** @param {object} message */
  #onTurn(message) {
    const turn = this.game?.turn;
    if (!turn) {
      this.#refuse("it is not your turn");
    }
    return turn && this.#send({ ...message, turn: turn.id });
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
    if (this.game?.advice === "asked") {
      delete this.game.advice;
    }
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "welcome") {
      this.#welcomed(message);
    } else if (message.type === "waiting") {
      [this.waiting, this.game] = [message, null];
    } else if (message.type === "start") {
      [this.waiting, this.game, this.refusal] = [null, { start: message }, ""];
      this.#connection.send({ type: "ready" });
    } else if (message.type === "error" && message.fatal) {
      this.#turnedOut(message.message);
    } else if (message.type === "error") {
      this.#refuse(message.message);
    } else if (this.game) {
      this.#follow(this.game, message);
    }
    this.#changed();
  }

  /**
   * @param {Game} game
   * @param {Message} message
   */
  #follow(game, message) {
    if (message.type === "board") {
      stamp(message);
      game.board = message;
      delete game.turn; // withdrawn, if this is an undo; a new one follows
    } else if (message.type === "turn") {
      game.turn = message;
      delete game.advice;
    } else if (message.type === "advice" && message.turn === game.turn?.id) {
      game.advice = message;
    } else if (message.type === "end") {
      game.end = message;
      delete game.turn;
      this.refusal = "";
    }
  }

  /** @param {Welcome} welcome */
  #welcomed(welcome) {
    this.#seated = true;
    this.invited = welcome.token === null;
    this.trouble = null;
    this.waiting = null;
    memory.seat.value = welcome.token ?? memory.seat.value;
    if (!welcome.playing && this.game && !this.game.end) {
      this.game = null;
      this.#refuse("your game ended while you were away; it is in the list of games");
    }
    if (this.#onceSeated) {
      this.#connection.send(this.#onceSeated);
      this.#onceSeated = null;
    }
  }

  /**
   * A seat that has lapsed matters only to somebody who was in a game.
   * @param {string} why
   */
  #turnedOut(why) {
    const lapsed = !this.#seated && memory.seat.value !== null;
    if (!lapsed || this.game || this.waiting) {
      this.#refuse(`you have lost your seat: ${why}`);
    }
    this.#connection.close();
    memory.seat.value = null;
    [this.game, this.waiting, this.trouble, this.#seated] = [null, null, null, false];
    if (lapsed && this.#onceSeated) {
      this.rejoin();
    }
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
