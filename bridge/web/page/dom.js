export const YOU = "#ffc466";
export const IT = "#5fe0d0";

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Fills a group with buttons, and returns a function that marks one as chosen.
 * @param {HTMLElement} group
 * @param {string[]} names
 * @param {(name: string) => void} choose
 */
export function segments(group, names, choose) {
  const buttons = names.map((name) => make("button", {}, name));
  buttons.forEach((button, i) => (button.onclick = () => choose(names[i])));
  group.replaceChildren(...buttons);
  return (/** @type {string} */ chosen) => buttons.forEach((button, i) => button.setAttribute("aria-pressed", `${names[i] === chosen}`));
}

/**
 * Keeps a canvas sharp and painted. It returns a function that asks for a new
 * frame; paint works in CSS pixels, and returns true to go on moving.
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => boolean | void} paint
 */
export function painter(canvas, paint) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let asked = 0;
  const frame = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    asked = 0;
    if (across && down && paint(pen, width, height)) ask();
  };
  const ask = () => void (asked ||= requestAnimationFrame(frame));
  new ResizeObserver(ask).observe(canvas);
  return ask;
}

/** @param {number} pitch */
export function noteName(pitch) {
  return ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"][pitch % 12] + (Math.floor(pitch / 12) - 1);
}

/**
 * Reads a note or a move of the sustain pedal.
 * @param {[number, number, number]} data
 */
export function readMidi([status, pitch, value]) {
  const pedal = status >> 4 === 0xb;
  return { channel: status & 15, pitch, value, pedal, on: pedal ? value >= 64 : status >> 4 === 9 && value > 0 };
}
