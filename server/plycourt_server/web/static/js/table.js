// A person's own game: the board to click, and a box to type moves in.

import { drawBoard } from "./board.js";
import { textInput } from "./challenge.js";
import { seats } from "./clocks.js";
import { button, dataAt, h, update } from "./dom.js";
import { gameName } from "./format.js";
import { mark } from "./players.js";
import { gameLink } from "./routes.js";

/** @typedef {import("./seat.js").Game} Game */

export class Table {
  #seat;
  #stage = h("section", { class: "card stage" });
  #status = h("div", { class: "status", role: "status" });
  #refusal = h("p", { class: "refusal", role: "alert" });
  #typed = textInput("move", { "aria-label": "Your move", placeholder: "Type a move" });
  #form = h("form", { class: "row typed-move" }, this.#typed, h("button", {}, "Move"));
  #hint = button("Hint", () => this.#seat.aid("hint"));
  #undo = button("Undo", () => this.#seat.aid("undo"));
  #resign = button("Resign", () => confirm("Resign this game?") && this.#seat.resign());
  #again = button("New game", () => this.#seat.leaveGame(), { class: "primary" });
  #replay = h("a", { class: "button" }, "Replay");
  #moves = h("p", { class: "note" });

  /** @param {import("./seat.js").Seat} seat */
  constructor(seat) {
    this.#seat = seat;
    const buttons = [this.#hint, this.#undo, this.#resign, this.#again, this.#replay];
    const parts = [this.#status, this.#refusal, this.#form, h("div", { class: "row" }, buttons)];
    const panel = h("section", { class: "card stack" }, parts, this.#moves);
    this.element = h("div", { class: "playing" }, this.#stage, panel);
    this.#stage.addEventListener("click", (event) => this.#choose(event));
    this.#stage.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        this.#choose(event);
      }
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#typed.value.trim()) {
        seat.move(this.#typed.value.trim());
        this.#typed.value = "";
      }
    });
  }

  /** @param {Game} game */
  show(game) {
    const { start, board, end } = game;
    const running = !end && !this.#seat.trouble;
    const loading = h("p", { class: "muted" }, end ? "No move was played." : "Setting up…");
    update(this.#stage, board ? [seats(board, running), boardOf(game, board)] : loading);
    update(this.#status, status(game));
    update(this.#refusal, this.#seat.refusal || null);
    update(this.#moves, `${gameName(start.game)}. `, board?.position.moves.join(" "));
    this.#hint.hidden = !!end || !start.allows.includes("hint");
    this.#undo.hidden = !!end || !start.allows.includes("undo");
    this.#form.hidden = !!end;
    this.#resign.hidden = !!end || !board;
    this.#again.hidden = !end || this.#seat.invited;
    this.#replay.hidden = !end;
    this.#replay.href = gameLink(start.game_id);
  }

  /** @param {Event} event */
  #choose(event) {
    const move = dataAt(event, "move");
    if (move !== null) {
      event.preventDefault();
      this.#seat.move(move);
    }
  }
}

/**
 * The squares stay in place off turn, so that the keyboard's focus does.
 * @param {Game} game
 * @param {Board} board
 */
function boardOf({ start, turn, advice, end }, { game, position }) {
  const legal = turn && position.to_move === start.side ? position.legal_moves : {};
  const hint = typeof advice === "object" ? advice.move : null;
  return drawBoard(game, position, { offer: end ? null : { side: start.side, legal, hint } });
}

/** @param {Game} game */
function status({ start, board, turn, advice, end }) {
  const lines = (
    /** @type {string} */ first,
    /** @type {import("./dom.js").Child[]} */ ...rest
  ) => {
    return [h("h2", {}, first), h("p", { class: "muted" }, rest)];
  };
  if (end) {
    const outcome = end.winner === start.side ? "You win" : end.winner ? "You lose" : "No winner";
    return lines(outcome, `${end.verdict}.`);
  }
  if (!board) {
    return lines("Getting ready", `Waiting for ${start.opponent}. An agent compiles on first use.`);
  }
  if (!turn) {
    return lines("Their move", `${start.opponent} is thinking.`);
  }
  if (advice) {
    return lines("Your move", advice === "asked" ? "Working out a hint…" : describe(advice));
  }
  return lines("Your move", "You are ", mark(start.side), ". Click the board, or type.");
}

/** @param {Advice} advice */
function describe({ move, search }) {
  const outlook = {
    win: ", which wins",
    draw: ", which draws",
    loss: ", though perfect play beats it",
  };
  return `Hint: play ${move}${search?.proven ? outlook[search.proven] : ""}.`;
}
