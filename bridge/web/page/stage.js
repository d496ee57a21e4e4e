/** @import {Hands} from "./hands.js" */
/** @import {State, Step} from "./types.js" */
import { byId, make } from "./dom.js";
import { ChordButton } from "./instrument.js";

/** @typedef {{key: string, doing: string}} About */

/** What a player reads from the music stand. */
export class Stage {
  #next;
  #mode = "";
  #daemon = { key: "", doing: "" };
  /** @type {About | undefined} */
  #file;

  /** @param {Hands} hands */
  constructor(hands) {
    this.#next = [..."BNM"].map((letter) => new ChordButton(hands, letter));
    byId("next").append(...this.#next.map((button) => button.element));
  }

  /** @param {State} state */
  show(state) {
    if (state.values.mode !== this.#mode) this.#name("chosen", "");
    this.#mode = state.values.mode;
    this.#daemon = state;
    this.about(this.#file);
    byId("tempo").textContent = state.tempo ? `${state.tempo} BPM` : "";
    byId("twin-title").textContent = this.#mode === "reharmonise" ? "Reharmonised" : "Reharmonised, as a preview";
    if (byId("beats").children.length !== state.pulses) byId("beats").replaceChildren(...Array.from({ length: state.pulses }, () => make("i")));
    if (!state.tempo) this.beat(0, 0);
  }

  /** @param {About} [file] is shown in place of the daemon while it plays */
  about(file) {
    this.#file = file;
    byId("key").textContent = (file ?? this.#daemon).key;
    byId("doing").textContent = (file ?? this.#daemon).doing;
  }

  /**
   * @param {number} bar
   * @param {number} beat
   */
  beat(bar, beat) {
    byId("bar").textContent = beat ? `bar ${bar}.${beat}` : "";
    [...byId("beats").children].forEach((dot, i) => dot.classList.toggle("on", i === beat - 1));
  }

  /** @param {string} name */
  heard(name) {
    this.#name("chord", name);
  }

  /** @param {string} name of the chord that Continuo plays */
  chose(name) {
    if (this.#mode === "accompany" && !byId("chord").dataset.named) this.#name("chord", "♪");
    this.#name("chosen", name);
  }

  /**
   * @param {"chord" | "chosen"} id
   * @param {string} name
   */
  #name(id, name) {
    byId(id).textContent = byId(id).dataset.named = name;
    byId("chosen").classList.toggle("same", byId("chosen").textContent === byId("chord").textContent);
    const letters = `${byId("chord").textContent}${byId("chosen").textContent}`.length + 3;
    byId("now").style.setProperty("--letters", `${letters}`);
  }

  /** @param {{rank: number, chance: number, name: string, keys: number[]}} prediction */
  predicted(prediction) {
    const button = this.#next[prediction.rank - 1];
    const chance = `${Math.round(100 * prediction.chance)}%`;
    button?.show(prediction, chance);
    button?.element.style.setProperty("--chance", chance);
  }

  /** @param {Step[]} steps are shown as far back as there is room */
  pairs(steps) {
    const items = steps.map(({ played, twin = played }) =>
      make("li", {}, make("span", { class: "you" }, played.name), make("span", { class: twin.name === played.name ? "same" : "it" }, twin.name)));
    byId("pairs").replaceChildren(...items.reverse());
  }
}

/**
 * Lists what is connected, and sums it up in the header.
 * @param {State["facts"]} facts
 */
export function showFacts(facts) {
  byId("facts").replaceChildren(...facts.flatMap(({ name, text }) => [make("dt", {}, name), make("dd", { class: name }, text)]));
  const problems = facts.filter((fact) => fact.name === "problem").length;
  const summary = problems ? `${problems} to check` : "Connected";
  if (byId("link").textContent !== summary) byId("link").textContent = summary;
  byId("link").classList.toggle("check", problems > 0);
}

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} wrong
 */
export function toast(text, wrong) {
  clearTimeout(toastTimer);
  byId("toast").textContent = text;
  byId("toast").classList.toggle("wrong", wrong);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 6000);
}
