/** @import {Send, Setting, State} from "./types.js" */
import { byId, make, segments } from "./dom.js";

const OTHER = "other…";
const OPEN_AT_FIRST = ["General", "Reharmonisation"];

/** A control for every setting and button that the daemon lists. */
export class Settings {
  /** @type {((state: State) => void)[]} */
  #updates = [];
  /** @type {State | undefined} */
  #state;
  #send;

  /**
   * @param {Setting[]} table
   * @param {string[]} buttons
   * @param {Send} send
   */
  constructor(table, buttons, send) {
    this.#send = send;
    const groups = [...new Set(table.map((setting) => setting.group))].map((group) =>
      make("details", OPEN_AT_FIRST.includes(group) ? { open: "" } : {}, make("summary", {}, group),
        ...table.filter((setting) => setting.group === group).map((setting) => this.#row(setting))));
    byId("settings").replaceChildren(...groups, make("details", {}, make("summary", {}, "Buttons"), ...buttons.map((name) => this.#button(name))));
    const modes = table.find((setting) => setting.name === "mode")?.choices ?? [];
    const mark = segments(byId("modes"), modes, (value) => send({ do: "set", name: "mode", value }));
    this.#updates.push((state) => mark(state.values.mode));
    this.#presets(/** @type {HTMLSelectElement} */ (byId("preset")));
  }

  /** Shows the daemon's values; with no argument, again, in place of a refused one. */
  show(state = this.#state) {
    this.#state = state;
    if (state) for (const update of this.#updates) update(state);
  }

  /** @param {HTMLSelectElement} menu */
  #presets(menu) {
    let listed = "";
    menu.onchange = () => this.#send({ do: "preset", name: menu.value });
    this.#updates.push(({ presets, preset }) => {
      if (listed !== JSON.stringify(presets)) {
        listed = JSON.stringify(presets);
        const options = presets.map(({ name, help }) => make("option", { value: name, title: help }, name));
        menu.replaceChildren(make("option", { value: "", disabled: "" }, "Preset"), ...options);
      }
      if (menu.value !== preset) menu.value = preset;
    });
  }

  /** @param {Setting} setting */
  #row(setting) {
    const { name, kind } = setting;
    const set = (/** @type {string} */ value) => this.#send({ do: "set", name, value });
    const field = this.#field(name, set);
    /** @type {HTMLElement[]} */
    let controls = [field];
    if (setting.choices) controls = [this.#menu(setting, set, field), field];
    else if (kind !== "numbers" && setting.max < 1000) controls = [this.#slider(setting, set), field];
    field.classList.toggle("wide", controls[0].tagName !== "INPUT" || controls.length === 1);
    controls[0].id = `set-${name}`;
    const row = make("div", { class: "setting" }, make("label", { for: `set-${name}` }, name), ...controls);
    if (kind !== "numbers") row.append(this.#learn(name));
    const help = setting.choices && kind === "choice" ? setting.help : `${setting.help} It takes ${setting.accepts}.`;
    controls[0].setAttribute("aria-description", help);
    for (const event of ["pointerenter", "focusin"]) row.addEventListener(event, () => (byId("help").textContent = help));
    return row;
  }

  /**
   * @param {string} name
   * @param {(value: string) => void} set
   */
  #field(name, set) {
    const field = make("input", { type: "text", spellcheck: "false", autocapitalize: "off", "aria-label": `${name}, typed` });
    let typing = false;
    field.oninput = () => (typing = true);
    field.onblur = () => (typing = false);
    field.onchange = () => {
      typing = false;
      set(field.value);
    };
    this.#updates.push(({ values }) => {
      if (!typing && field.value !== values[name]) field.value = values[name];
    });
    return field;
  }

  /**
   * @param {Setting} setting
   * @param {(value: string) => void} set
   * @param {HTMLInputElement} field is shown for a value that the menu lacks
   */
  #menu({ name, kind, choices = [] }, set, field) {
    const menu = make("select", { class: "wide" }, ...(kind === "text" ? [...choices, OTHER] : choices).map((choice) => make("option", {}, choice)));
    menu.onchange = () => {
      field.hidden = menu.value !== OTHER;
      if (field.hidden) set(menu.value);
      else field.focus();
    };
    this.#updates.push(({ values }) => {
      field.hidden = choices.includes(values[name]) && document.activeElement !== field;
      const shown = field.hidden ? values[name] : OTHER;
      if (menu.value !== shown) menu.value = shown;
    });
    return menu;
  }

  /**
   * A setting with a word, such as auto, has it one notch below its least number.
   * @param {Setting} setting
   * @param {(value: string) => void} set
   */
  #slider({ name, kind, min, max, zero }, set) {
    const step = kind === "whole" || max - min > 20 ? 1 : max - min > 1 ? 0.25 : 0.01;
    const slider = make("input", { type: "range", min: `${zero ? min - step : min}`, max: `${max}`, step: `${step}` });
    slider.oninput = () => set(zero && slider.valueAsNumber < min ? zero : slider.value);
    this.#updates.push(({ values }) => {
      if (!slider.matches(":active")) slider.value = values[name] === zero ? slider.min : values[name];
      slider.setAttribute("aria-valuetext", values[name]);
    });
    return slider;
  }

  /** @param {string} name */
  #button(name) {
    const button = make("button", { class: "action" }, name);
    button.onclick = () => this.#send({ do: "press", name });
    return make("div", { class: "setting" }, button, this.#learn(name));
  }

  /** @param {string} name */
  #learn(name) {
    const button = make("button", { class: "learn", id: `learn-${name}` });
    this.#updates.push(({ learning, bindings }) => {
      const [waiting, control] = [learning === name, bindings[name]];
      button.textContent = waiting ? "move it" : (control?.replace(/ channel.*/, "") ?? "learn");
      button.ariaLabel = button.title = control ? `Free ${control} from ${name}` : `Tie a MIDI knob or button to ${name}`;
      button.ariaPressed = `${waiting}`;
      button.classList.toggle("bound", Boolean(control));
      button.onclick = () => this.#send(waiting ? { do: "learn", name: "" } : { do: control ? "unlearn" : "learn", name });
    });
    return button;
  }
}
