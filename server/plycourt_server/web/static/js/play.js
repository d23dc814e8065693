// The way to a game: the form, an invitation to send or accept, and then the table.

import { ChallengeForm, field, nameInput } from "./challenge.js";
import { button, h, update } from "./dom.js";
import { capitalised, clockWords, gameName } from "./format.js";
import { mark } from "./players.js";
import { link, rewrite } from "./routes.js";
import { invitationLink } from "./share.js";
import { Table } from "./table.js";

/** @typedef {import("./seat.js").Seat} Seat */
/** @typedef {import("./spectator.js").Spectator} Spectator */

const NO_PLAY = "Only invited players play here. To host games, run: plycourt serve";

/**
 * The view in which a visitor plays. `code` is that of a friend's invitation, if they came by one.
 * @param {Spectator} spectator
 * @param {Seat} seat
 * @param {string | null} code Of an invitation to accept.
 * @param {AbortSignal} signal
 */
export function playView(spectator, seat, code, signal) {
  const [view, table] = [h("div"), new Table(seat)];
  const refusal = h("p", { class: "refusal card", role: "alert" });
  const page = (/** @type {string} */ title, /** @type {HTMLElement} */ body) => {
    return h("div", { class: "narrow stack" }, h("h1", { class: "title" }, title), refusal, body);
  };
  /** @type {ChallengeForm | null} */
  let form = null;
  let shown = "";

  /** @returns {[key: string, build: () => HTMLElement]} */
  function choose() {
    const { waiting, game, next } = seat;
    const [menu, invitation] = [spectator.welcome?.menu, code];
    if (game && !(invitation && game.end)) {
      return ["table", () => table.element];
    }
    if (invitation) {
      return ["accept", () => page("An invitation", invitationCard(spectator, seat, invitation))];
    }
    if (next) {
      const title = `Game ${next.number} of ${next.total}`;
      return [title, () => page(title, readyCard(seat, next))];
    }
    if (waiting) {
      return [`wait ${waiting.code}`, () => page("Waiting for a player", waitCard(seat, waiting))];
    }
    if (!menu || !Object.keys(menu).length) {
      const text = seat.invited ? "You have your seat. Your game opens here." : menu ? NO_PLAY : "";
      return [text, () => page("Play", h("p", { class: "muted" }, text))];
    }
    form ??= new ChallengeForm(menu, (challenge, name) => seat.request(challenge, name));
    const { element } = form;
    return ["form", () => page("Play", element)];
  }

  function draw() {
    const [key, build] = choose();
    if (key === "table" && seat.game) {
      code = null;
      table.show(seat.game, !!spectator.live?.finished);
    }
    if (key !== shown) {
      shown = key;
      view.replaceChildren(build());
      rewrite(code ? link({ join: code }) : "#play");
      scrollTo(0, 0);
    }
    if (refusal.textContent !== seat.refusal) {
      update(refusal, seat.refusal || null);
      refusal.scrollIntoView({ block: "nearest" });
    }
  }

  const watch = () => seat.watch(!signal.aborted && document.visibilityState === "visible");
  document.addEventListener("visibilitychange", watch, { signal });
  signal.addEventListener("abort", watch);
  signal.addEventListener("abort", () => setTimeout(() => seat.forgetRefusal()));
  view.addEventListener("input", () => seat.forgetRefusal());
  view.addEventListener("click", ignoreSecondClick, { capture: true });
  spectator.addEventListener("change", draw, { signal });
  seat.addEventListener("change", draw, { signal });
  watch();
  draw();
  return view;
}

/**
 * By the second click of a double one, something else may be under the pointer.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  const acts = event.target instanceof Element && event.target.closest("a, button, [data-move]");
  if (acts && event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/**
 * @param {Pick<Invitation, "game" | "side" | "limits"> & {moves?: string[]}} terms
 * @param {string} opponent
 */
function termsList({ game, side, limits, moves = [] }, opponent) {
  const rows = Object.entries({
    Opponent: [h("bdi", {}, opponent)],
    Game: [gameName(game), moves.length > 0 && `, starting after ${moves.join(" ")}`],
    "Your side": side ? [mark(side), side === "X" ? " First" : " Second"] : ["Drawn by lot"],
    Clock: [clockWords(limits)],
  });
  const items = rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("dl", { class: "terms" }, items);
}

/**
 * @param {Spectator} spectator
 * @param {Seat} seat
 * @param {string} code
 */
function invitationCard(spectator, seat, code) {
  const [form, name] = [h("form", { class: "card challenge" }), nameInput()];
  spectator.ask({ type: "show_invitation", code }, (answer) => {
    if (answer.type === "invitation") {
      const join = h("button", { class: "primary" }, "Join the game");
      form.replaceChildren(termsList(answer, answer.host), field("Your name", name), join);
    } else if (answer.type === "unavailable") {
      const why = h("p", { class: "refusal" }, `${capitalised(answer.message)}.`);
      form.replaceChildren(why, h("a", { class: "button", href: "#play" }, "Go on"));
      seat.resume(); // it may be this very person who used it
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    seat.request({ type: "accept", code }, name.value.trim());
  });
  return form;
}

/**
 * @param {Seat} seat
 * @param {Start} start
 */
function readyCard(seat, start) {
  const ready = button("I am ready", () => seat.goOn(), { class: "primary" });
  const note = h("div", { class: "note" }, "No clock runs until both players are ready.");
  return h("section", { class: "card stack" }, termsList(start, start.opponent), note, ready);
}

/**
 * @param {Seat} seat
 * @param {Waiting} waiting
 */
function waitCard(seat, { code, token }) {
  const words = code
    ? "Send your friend this link. The game starts once they have joined and you are back here."
    : "The game starts when somebody else asks for the same game and limit.";
  const withdraw = button("Withdraw", () => seat.resign());
  return h(
    "section",
    { class: "card stack" },
    h("div", {}, words),
    code && invitationLink(code, token),
    h("div", {}, withdraw),
  );
}
