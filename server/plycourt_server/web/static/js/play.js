// The way to a game: the form, an invitation to send or accept, and then the table.

import { ChallengeForm, field, nameInput, textInput } from "./challenge.js";
import { button, h, update } from "./dom.js";
import { memory } from "./memory.js";
import { link, rewrite } from "./routes.js";
import { Table } from "./table.js";

/** @typedef {import("./seat.js").Seat} Seat */

const NO_PLAY = "Only invited players play here. To host games, run: plycourt serve";

/**
 * @param {import("./spectator.js").Spectator} spectator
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
    const { waiting, game } = seat;
    const menu = spectator.welcome?.menu;
    if (game && !(code && game.end)) {
      return ["table", () => table.element];
    }
    if (code) {
      const accept = { type: "accept", code };
      return ["accept", () => page("You are invited to a game", acceptForm(seat, accept))];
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
      table.show(seat.game);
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

  spectator.addEventListener("change", draw, { signal });
  seat.addEventListener("change", draw, { signal });
  draw();
  return view;
}

/**
 * @param {Seat} seat
 * @param {object} accept
 */
function acceptForm(seat, accept) {
  const name = nameInput();
  const join = h("button", { class: "primary" }, "Join the game");
  const form = h("form", { class: "card challenge" }, field("Your name", name), join);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    seat.request(accept, name.value.trim());
  });
  return form;
}

/**
 * @param {Seat} seat
 * @param {Waiting} waiting
 */
function waitCard(seat, { code }) {
  const words = code
    ? "Send your friend this link. The game starts when they join."
    : "The game starts when somebody else asks for the same game and limit.";
  const withdraw = button("Withdraw", () => seat.resign());
  return h(
    "section",
    { class: "card stack" },
    h("div", {}, words),
    code && invitation(code),
    h("div", {}, withdraw),
  );
}

/** @param {string} code */
function invitation(code) {
  const value = `${location.origin}/${link({ join: code, token: memory.guestPass.value })}`;
  const input = textInput("invitation", { value, readonly: true, "aria-label": "Invitation link" });
  const copy = button("Copy", () => {
    input.select();
    // The clipboard's newer interface is missing on a plain http address.
    update(copy, document.execCommand("copy") ? "Copied" : "Selected");
  });
  const local = /^(localhost|127\.|\[::1])/.test(location.hostname);
  const reach = "It works on this computer only. For others, start the server with --host 0.0.0.0.";
  return [
    h("div", { class: "row invitation" }, input, copy),
    local && h("div", { class: "note" }, reach),
  ];
}
