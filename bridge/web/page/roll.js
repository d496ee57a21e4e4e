/** @import {Midi} from "./types.js" */
import { IT, YOU, noteName, painter, readMidi } from "./dom.js";

/** @typedef {{pitch: number, start: number, end: number, generated: boolean}} Bar */

const [PAST, FUTURE] = [7, 4]; // seconds shown
const MOST_BARS = 2000;

const seconds = () => performance.now() / 1000;

/** A scrolling piano roll. It stops drawing when there is nothing on it. */
export class Roll {
  /** @type {Bar[]} */
  #bars = [];
  /** @type {Bar[]} */
  #planned = [];
  /** @type {Map<string, Bar>} */
  #open = new Map();
  #range = [45, 76];
  #repaint;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(sounding: Bar[]) => void} light is told what sounds, at each frame
   */
  constructor(canvas, light) {
    this.#repaint = painter(canvas, (pen, width, height) => {
      const now = seconds();
      this.#bars = this.#bars.filter((bar) => bar.end > now - PAST);
      this.#planned = this.#planned.filter((bar) => bar.start > now);
      light(this.#bars.filter((bar) => bar.start <= now && now < bar.end));
      this.#paint(pen, width, height, now);
      return this.#bars.length + this.#planned.length > 0;
    });
  }

  /**
   * @param {string} stream
   * @param {Midi} midi
   */
  take(stream, midi) {
    const { channel, pitch, pedal, on } = readMidi(midi.data);
    if (pedal) return;
    const [id, at] = [`${stream} ${channel} ${pitch}`, seconds() + midi.in];
    this.#close(id, at);
    if (on) {
      const bar = { pitch, start: at, end: Infinity, generated: midi.generated };
      this.#open.set(id, bar);
      if (this.#bars.push(bar) > MOST_BARS) this.#bars.shift();
    }
    this.#repaint();
  }

  /**
   * @param {string} id
   * @param {number} at
   */
  #close(id, at) {
    const bar = this.#open.get(id);
    if (bar) bar.end = at;
    this.#open.delete(id);
  }

  /** @param {{pitch: number, in: number, until: number}} note */
  plan(note) {
    const now = seconds();
    const bar = { pitch: note.pitch, start: now + note.in, end: now + note.until, generated: true };
    if (this.#planned.push(bar) > MOST_BARS) this.#planned.shift();
    this.#repaint();
  }

  cancel() {
    this.#planned = [];
  }

  /** Ends the notes of the streams whose names start so, or of them all. */
  hush(stream = "") {
    for (const id of this.#open.keys()) if (id.startsWith(stream)) this.#close(id, seconds());
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   * @param {number} now
   */
  #paint(pen, width, height, now) {
    const pitches = [...this.#bars, ...this.#planned].map((bar) => bar.pitch);
    const wanted = [Math.min(47, ...pitches) - 2, Math.max(74, ...pitches) + 2];
    const [low, high] = (this.#range = this.#range.map((edge, i) => edge + 0.15 * (wanted[i] - edge)));
    const row = height / (high - low);
    const x = (/** @type {number} */ time) => (width * (time - now + PAST)) / (PAST + FUTURE);
    const y = (/** @type {number} */ pitch) => (high - pitch) * row;
    pen.font = "10px system-ui, sans-serif";
    for (let c = 12; c < 128; c += 12) {
      pen.fillStyle = "#232936";
      pen.fillRect(0, y(c), width, 1);
      pen.fillStyle = "#7c8599";
      pen.fillText(noteName(c), width - 18, y(c) - 3);
    }
    const outline = (/** @type {Bar} */ bar, /** @type {number} */ end) => {
      const [left, thick] = [Math.max(x(bar.start), -4), Math.max(row - 0.5, 3)];
      pen.beginPath();
      pen.roundRect(left, y(bar.pitch) - thick / 2, Math.max(x(end) - left - 1, 2), thick, 2);
    };
    for (const bar of this.#bars.filter((each) => each.start <= now)) {
      pen.fillStyle = bar.generated ? IT : YOU;
      outline(bar, Math.min(bar.end, now));
      pen.fill();
    }
    pen.strokeStyle = IT;
    for (const bar of this.#planned) {
      outline(bar, bar.end);
      pen.stroke();
    }
    pen.fillStyle = "#59637a";
    pen.fillRect(x(now), 0, 1, height);
  }
}
