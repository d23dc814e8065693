// One student's page at a league, for that student or the organiser.

import { button, classes, dataAt, h, update } from "./dom.js";
import { capitalised, counted, deadlineWords } from "./format.js";
import { gamesTable } from "./games.js";
import { gameLink } from "./routes.js";
import { privateLink } from "./share.js";
import { upload } from "./upload.js";
import { ratingChart, versionsTable } from "./versions.js";

const REFRESH_MS = 2000;
const REPLACE = "Replace this student's link? The old one stops working at once.";

/**
 * The view of one student of a league. It refreshes itself until `signal` is aborted.
 * @param {import("./spectator.js").Spectator} spectator
 * @param {string} name
 * @param {AbortSignal} signal
 */
export function studentView(spectator, name, signal) {
  const [actions, cards, code] = [h("div"), h("div", { class: "stack" }), h("div")];
  const [allowance, newLink] = [h("p", { class: "note" }), h("div")];
  const view = h(
    "div",
    { class: "student stack" },
    h("h1", { class: "title" }, name),
    actions,
    cards,
    code,
  );
  /** @type {Standings | null} */
  let askedAt = null;

  /** @param {object} request */
  function ask(request = { type: "show_student", name }) {
    askedAt = spectator.standings;
    spectator.ask(request, (answer) => {
      if (answer.type === "student_page") {
        show(answer);
      } else if (answer.type === "code") {
        update(code, codeCard(answer));
        code.scrollIntoView();
      } else if (answer.type === "unavailable") {
        update(cards, h("p", { class: "card" }, `${capitalised(answer.message)}.`));
      }
    });
  }

  /** @param {StudentPage} page */
  function show(page) {
    const [organiser, deadline] = [
      !!spectator.welcome?.organiser,
      spectator.standings?.league?.deadline,
    ];
    if (!actions.hasChildNodes()) {
      const replace = button(
        "Replace the link",
        () => confirm(REPLACE) && ask({ type: "replace_link", name }),
      );
      const handIn = handInCard(allowance, () => signal.aborted || ask(), signal);
      actions.append(
        organiser ? h("div", { class: "stack" }, h("div", {}, replace), newLink) : handIn,
      );
    }
    if (page.token) {
      newLink.replaceChildren(privateLink(page.token));
    }
    const left = `${counted(page.left_today, "new version")} left for these 24 hours. `;
    update(allowance, left, deadline && deadlineWords(deadline));
    update(cards, pageCards(page, organiser));
  }

  cards.addEventListener("click", (event) => {
    const [shown, withdrawn] = [dataAt(event, "code"), dataAt(event, "withdraw")];
    if (shown) {
      ask({ type: "show_code", version: shown });
    } else if (withdrawn && confirm(`Withdraw ${withdrawn}? It cannot be handed in again.`)) {
      ask({ type: "withdraw", version: withdrawn });
    }
  });
  const timer = setInterval(() => {
    if (spectator.standings !== askedAt && !spectator.isAsking && !document.hidden) {
      ask();
    }
  }, REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  ask();
  return view;
}

/**
 * A file may be dropped anywhere on the page.
 * @param {HTMLElement} allowance
 * @param {() => void} done
 * @param {AbortSignal} signal
 */
function handInCard(allowance, done, signal) {
  const input = h("input", { type: "file", accept: ".py,.zip,.ipynb,.txt" });
  const outcome = h("div", { class: "outcome", role: "status" });

  /** @param {FileList | null | undefined} files */
  async function handIn(files) {
    const file = files?.[0];
    if (!file || input.disabled) {
      return;
    }
    if (files.length > 1) {
      update(outcome, h("p", { class: "bad" }, "Hand in one file. Put several in a zip file."));
      return;
    }
    input.disabled = true;
    const { accepted, message, output } = await upload(file, (words) => {
      update(outcome, h("p", {}, words));
    });
    const verdict = h(
      "p",
      { class: classes(accepted ? "good" : "bad") },
      `${capitalised(message)}.`,
    );
    update(outcome, verdict, output.trim() !== "" && h("pre", {}, output));
    [input.disabled, input.value] = [false, ""];
    done();
  }

  input.addEventListener("change", () => handIn(input.files));
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  const drop = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    handIn(event.dataTransfer?.files);
  };
  addEventListener("drop", drop, { signal });
  const words = h(
    "span",
    {},
    "Drop your bot here, or choose it: a Python file, a notebook or a zip file",
  );
  return h(
    "section",
    { class: "card" },
    h("label", { class: "drop" }, words, input),
    outcome,
    allowance,
  );
}

/**
 * @param {StudentPage} page
 * @param {boolean} organiser
 */
function pageCards({ versions, losses, output, output_game: game }, organiser) {
  const card = (/** @type {string} */ title, /** @type {import("./dom.js").Child[]} */ ...body) => {
    return h("section", { class: "card" }, h("h2", {}, title), body);
  };
  const source = game !== null && h("a", { href: gameLink(game) }, `game ${game}`);
  const note = h("p", { class: "note" }, "In ", source, ". No other student sees this.");
  const none = h("p", { class: "muted" }, "Nothing has been handed in yet.");
  const table = versions.length ? versionsTable(versions, organiser) : none;
  return [
    card("Versions", ratingChart(versions), table),
    losses.length > 0 && card("Latest losses", gamesTable(losses)),
    source && card("What it last printed", note, h("pre", {}, output)),
  ];
}

/** @param {Code} code */
function codeCard({ version, files }) {
  const parts = Object.entries(files).map(([name, text]) => [
    h("h3", {}, name),
    h("pre", {}, text),
  ]);
  return h("section", { class: "card code" }, h("h2", {}, version), ...parts);
}
