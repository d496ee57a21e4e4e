/** @import {Send} from "./types.js" */

const VELOCITY = 88;
const TAP_MS = 700;

/** What the page holds down. Two fingers may share a key, which is released when both have left it. */
export class Hands {
  /** @type {Map<unknown, {keys: number[], button?: HTMLElement}>} */
  #fingers = new Map();
  #pedal = false;
  #tap = 0;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    addEventListener("blur", () => this.letGo());
    addEventListener("keyup", (event) => this.lift(event.code));
    for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(ending, (event) => this.lift(event.pointerId));
  }

  /**
   * @param {unknown} finger a pointer's id or a key's code, whose release ends the notes
   * @param {number[]} keys
   * @param {HTMLElement} [button] is lit meanwhile
   */
  press(finger, keys, button) {
    this.lift(finger);
    this.#play(keys.filter((key) => this.#holds(key)), 0);
    this.#fingers.set(finger, { keys, button });
    button?.classList.add("down");
    this.#play(keys, VELOCITY);
  }

  /** @param {unknown} finger */
  lift(finger) {
    const held = this.#fingers.get(finger);
    if (!held) return;
    this.#fingers.delete(finger);
    held.button?.classList.remove("down");
    this.#play(held.keys.filter((key) => !this.#holds(key)), 0);
  }

  /** @param {unknown} finger */
  under(finger) {
    return this.#fingers.get(finger)?.keys;
  }

  /** @param {number[]} keys are played for a moment */
  tap(keys) {
    clearTimeout(this.#tap);
    this.press("tap", keys);
    this.#tap = setTimeout(() => this.lift("tap"), TAP_MS);
  }

  /**
   * Makes a button hold a chord, by pointer or by Enter, or tap it for a screen reader.
   * @param {HTMLButtonElement} button
   * @param {() => number[]} chord
   */
  attach(button, chord) {
    button.onpointerdown = (event) => {
      if (event.button === 0 && !button.disabled) this.press(event.pointerId, chord(), button);
    };
    button.onkeydown = (event) => {
      if (event.code !== "Enter") return;
      event.preventDefault();
      if (!event.repeat) this.press(event.code, chord(), button);
    };
    button.onclick = (event) => {
      if (event.detail === 0) this.tap(chord());
    };
    button.oncontextmenu = (event) => event.preventDefault();
  }

  /** @param {boolean} on */
  pedal(on) {
    if (on !== this.#pedal) this.#send({ do: "pedal", on });
    this.#pedal = on;
  }

  letGo() {
    for (const finger of this.#fingers.keys()) this.lift(finger);
    this.pedal(false);
  }

  /** @param {number} key */
  #holds(key) {
    return [...this.#fingers.values()].some((held) => held.keys.includes(key));
  }

  /**
   * @param {number[]} keys
   * @param {number} velocity
   */
  #play(keys, velocity) {
    if (keys.length) this.#send({ do: "notes", keys, velocity });
  }
}
