// What the page remembers. A browser may forbid storage; then it lasts only until a reload.

class Remembered {
  #storage;
  #key;
  /** @type {string | null} */
  #value = null;

  /**
   * @param {"sessionStorage" | "localStorage"} storage For this tab, or for the whole browser.
   * @param {string} key
   */
  constructor(storage, key) {
    this.#storage = storage;
    this.#key = `plycourt.${key}`;
    try {
      this.#value = window[storage].getItem(this.#key) || null;
    } catch {}
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    try {
      window[this.#storage].setItem(this.#key, value ?? "");
    } catch {}
  }
}

// The organiser's pass and a player's seat stay in their own tab: another may be on a projector.
export const memory = {
  pass: new Remembered("sessionStorage", "pass"),
  seat: new Remembered("sessionStorage", "seat"),
  guestPass: new Remembered("localStorage", "guest-pass"),
  name: new Remembered("localStorage", "name"),
  theme: new Remembered("localStorage", "theme"),
};

export function currentPass() {
  return memory.pass.value ?? memory.guestPass.value;
}
