// Links to give to other people.

import { textInput } from "./challenge.js";
import { button, h, update } from "./dom.js";
import { currentRoute, link } from "./routes.js";

/**
 * @param {Record<string, string | null>} fields
 * @param {string | null} token No more than its reader should have.
 */
function linkFor(fields, token) {
  return location.href.replace(/[?#].*/, "") + link({ ...fields, token });
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} pressed
 */
function copy(input, pressed) {
  input.select();
  // The clipboard's newer interface is missing on a plain http address.
  update(pressed, document.execCommand("copy") ? "Copied" : "Selected");
}

/**
 * @param {string} label
 * @param {string} value
 */
function copyRow(label, value) {
  const input = textInput("link", { value, readonly: true, "aria-label": label });
  const copier = button("Copy", () => copy(input, copier));
  return h("div", { class: "row shared" }, input, copier);
}

/**
 * A student's new private link, with a button that copies it.
 * @param {string} token A student's.
 */
export function privateLink(token) {
  return copyRow("The new link", linkFor({}, token));
}

/**
 * The link with which a friend accepts a challenge, with a button that copies it.
 * @param {string} code
 * @param {string | null} token
 */
export function invitationLink(code, token) {
  const local = /^(localhost|127\.|\[::1])/.test(location.hostname);
  const reach = "It works on this computer only. For others, start the server with --host 0.0.0.0.";
  return [
    copyRow("Invitation link", linkFor({ join: code }, token)),
    local && h("div", { class: "note" }, reach),
  ];
}

/**
 * A button that copies a link to whatever the page shows when it is pressed.
 * @param {string | null} token
 */
export function copyLinkButton(token) {
  const input = textInput("link", { readonly: true, hidden: true, "aria-label": "Link" });
  const copier = button("Copy link", () => {
    input.value = linkFor(Object.fromEntries(currentRoute()), token);
    input.hidden = false;
    copy(input, copier);
    setTimeout(() => update(copier, "Copy link"), 2000);
  });
  return h("div", { class: "row shared" }, copier, input);
}
