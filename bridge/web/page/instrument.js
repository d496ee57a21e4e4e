/** @import {Hands} from "./hands.js" */
/** @import {State} from "./types.js" */
import { byId, make } from "./dom.js";

const [LOWEST, HIGHEST] = [36, 84];
const BLACK = [1, 3, 6, 8, 10];
// Codes name places on the keyboard, so the shape is a piano's in every layout.
const LETTERS = [..."AWSEDFTGYHUJKOLP"];

/** A button that holds a chord, with a shortcut on the computer's keyboard. */
export class ChordButton {
  /** @type {number[]} */
  #keys = [];
  #name = make("b", {}, "–");
  #note = make("small");

  /**
   * @param {Hands} hands
   * @param {string} shortcut a digit or a capital letter
   */
  constructor(hands, shortcut) {
    this.element = make("button", { disabled: "", "aria-keyshortcuts": shortcut }, make("kbd", { "aria-hidden": "true" }, shortcut), this.#name, this.#note);
    hands.attach(this.element, () => this.#keys);
    onShortcut((code) => {
      const mine = code === `Key${shortcut}` || code === `Digit${shortcut}`;
      if (mine) hands.press(code, this.#keys, this.element);
      return mine;
    });
  }

  /**
   * @param {{name: string, keys: number[]}} chord
   * @param {string} note
   */
  show({ name, keys }, note) {
    [this.#keys, this.#name.textContent, this.#note.textContent, this.element.disabled] = [keys, name, note, false];
    this.element.style.setProperty("--letters", `${name.length}`);
  }
}

/**
 * Offers each key that is not typed into a field, once for each time that it goes down.
 * @param {(code: string, target: EventTarget | null) => boolean} take reports whether the key was its own
 */
export function onShortcut(take) {
  /** @type {Set<string>} */
  const taken = new Set();
  addEventListener("keydown", (event) => {
    const { code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || (target instanceof HTMLInputElement && target.type === "text")) return;
    if (!event.repeat) taken[take(code, target) ? "add" : "delete"](code);
    if (taken.has(code)) event.preventDefault();
  });
}

/** The keyboard and the chord pads. */
export class Instrument {
  /** @type {Map<number, HTMLElement>} */
  #keys = new Map();
  #firstLetter = 60;
  #pads;

  /** @param {Hands} hands */
  constructor(hands) {
    this.#pads = [..."12345678"].map((digit) => new ChordButton(hands, digit));
    byId("pads").append(...this.#pads.map((pad) => pad.element));
    this.#build(hands);
    this.#label();
    onShortcut((code, target) => {
      const letter = LETTERS.findIndex((each) => code === `Key${each}`);
      if (letter >= 0) hands.press(code, [this.#firstLetter + letter]);
      else if (code === "KeyZ" || code === "KeyX") this.#shift(code === "KeyZ" ? -12 : 12);
      else if (code === "Space" && !(target instanceof Element && target.matches("button, select, summary"))) hands.pedal(true);
      else return false;
      return true;
    });
    addEventListener("keyup", (event) => event.code === "Space" && hands.pedal(false));
    // A clicked button would otherwise keep the space bar from being the pedal.
    addEventListener("click", (event) => event.detail > 0 && event.target instanceof Element && event.target.closest("button")?.blur());
  }

  /** @param {Hands} hands */
  #build(hands) {
    const piano = byId("piano");
    const width = 100 / (((HIGHEST - LOWEST) / 12) * 7 + 1);
    for (let pitch = LOWEST, whites = 0; pitch <= HIGHEST; pitch++) {
      const black = BLACK.includes(pitch % 12);
      const key = make("div", { class: black ? "black" : "", "data-pitch": `${pitch}` });
      key.style.left = `${width * (black ? whites - 0.31 : whites++)}%`;
      key.style.width = `${width * (black ? 0.62 : 1)}%`;
      this.#keys.set(pitch, piano.appendChild(key));
    }
    piano.onpointerdown = piano.onpointermove = (event) => {
      const pitch = Number(document.elementFromPoint(event.clientX, event.clientY)?.getAttribute("data-pitch"));
      const held = hands.under(event.pointerId);
      const strikes = event.type === "pointerdown" ? event.button === 0 : held && !held.includes(pitch);
      if (pitch && strikes) hands.press(event.pointerId, [pitch]);
    };
    piano.oncontextmenu = (event) => event.preventDefault();
  }

  /** @param {number} semitones */
  #shift(semitones) {
    this.#firstLetter = Math.min(Math.max(this.#firstLetter + semitones, LOWEST), HIGHEST - 12);
    this.#label();
  }

  #label() {
    for (const [pitch, key] of this.#keys) key.textContent = LETTERS[pitch - this.#firstLetter] ?? "";
  }

  /** @param {State} state */
  show(state) {
    state.pads.forEach((pad, i) => this.#pads[i].show(pad, pad.degree));
  }

  /** @param {{pitch: number, generated: boolean}[]} notes are lit, and no others */
  light(notes) {
    for (const key of this.#keys.values()) key.classList.remove("you", "it");
    for (const note of notes) this.#keys.get(note.pitch)?.classList.add(note.generated ? "it" : "you");
  }
}
