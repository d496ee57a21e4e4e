/** @import {Midi, Step, Version} from "./types.js" */
import { byId, make, segments } from "./dom.js";
import { toast } from "./stage.js";

const AHEAD = 0.3; // seconds of a file that are scheduled at a time

/**
 * @typedef {object} Outlets
 * @property {(midi: Midi) => void} play
 * @property {(about: import("./stage.js").About) => void} start
 * @property {() => void} stop
 * @property {(steps: Step[]) => void} piece takes the whole path
 * @property {(steps: Step[]) => void} trail takes the last chords that have been played of it
 */

/** Dropped files, and the take. A file sounds on the page alone; the daemon's history does not hear it. */
export class Files {
  /** @type {File | undefined} */
  #file;
  /** @type {{name: string, midi: string} | undefined} */
  #result;
  #asking = new AbortController();
  #timer = 0;
  #outlets;
  #mark = segments(byId("versions"), ["original", "reharmonised", "continued"], (name) => this.#ask(this.#file, name, true));

  /** @param {Outlets} outlets */
  constructor(outlets) {
    this.#outlets = outlets;
    const picker = /** @type {HTMLInputElement} */ (byId("picker"));
    byId("open").onclick = () => picker.click();
    picker.onchange = () => {
      void this.#ask(picker.files?.[0], "original", false);
      picker.value = "";
    };
    addEventListener("dragover", (event) => {
      event.preventDefault();
      document.body.classList.add("dropping");
    });
    addEventListener("dragleave", () => document.body.classList.remove("dropping"));
    addEventListener("drop", (event) => {
      event.preventDefault();
      document.body.classList.remove("dropping");
      void this.#ask(event.dataTransfer?.files[0], "original", false);
    });
    byId("file-stop").onclick = () => this.stop();
    byId("file-close").onclick = () => this.#close();
    byId("download").onclick = () => {
      if (this.#result) download(this.#result.name, new Blob([Uint8Array.from(atob(this.#result.midi), (byte) => byte.charCodeAt(0))]));
    };
    byId("take").onclick = () =>
      request("take").then(async (response) => download("continuo-take.mid", await response.blob()), (error) => toast(error.message, true));
  }

  /** Asks for the reharmonised path again, after the transform has been dragged. */
  redraw() {
    void this.#ask(this.#file, "reharmonised", false);
  }

  stop() {
    this.#asking.abort();
    clearInterval(this.#timer);
    this.#outlets.stop();
  }

  #close() {
    this.stop();
    this.#file = this.#result = undefined;
    byId("file").hidden = true;
    this.#outlets.piece([]);
    this.#outlets.trail([]);
  }

  /**
   * @param {File | undefined} file
   * @param {string} name of a version
   * @param {boolean} play
   */
  async #ask(file, name, play) {
    if (!file) return;
    this.stop();
    const { signal } = (this.#asking = new AbortController());
    try {
      /** @type {Version} */
      const version = await (await request(`file/${name}`, { method: "POST", body: file, signal })).json();
      this.#file = file;
      this.#result = { name: `${file.name.replace(/\.[^.]*$/, "")}-${name}.mid`, midi: version.midi };
      this.#mark(name);
      this.#describe(file.name, version);
      this.#outlets.piece(version.route.steps);
      this.#outlets.trail([]);
      if (!play) return;
      this.#outlets.start({ key: version.route.key, doing: `playing the file, ${name}` });
      this.#play(version);
    } catch (error) {
      if (!signal.aborted) toast(`${file.name}: ${/** @type {Error} */ (error).message}`, true);
    }
  }

  /**
   * @param {string} name
   * @param {Version} version
   */
  #describe(name, { tracks, route: { key, figures } }) {
    byId("file").hidden = false;
    byId("file-name").textContent = name;
    byId("file-tracks").textContent = tracks.join(" · ");
    byId("file-figures").textContent =
      `${key}. ${figures.chords} chords, ${figures.returns} returns; length ${figures.length.toFixed(0)}, speed ${figures.speed.toFixed(2)} a beat.`;
  }

  /** @param {Version} version */
  #play({ events, times, route }) {
    const start = performance.now() / 1000 + 0.1 - events[0].in;
    let [next, reached] = [0, 0];
    this.#timer = setInterval(() => {
      const [now, before] = [performance.now() / 1000 - start, reached];
      for (; next < events.length && events[next].in < now + AHEAD; next++) {
        this.#outlets.play({ ...events[next], in: Math.max(events[next].in - now, 0) });
      }
      while (times && times[reached] <= now) reached++;
      if (reached > before) this.#outlets.trail(route.steps.slice(Math.max(reached - 8, 0), reached));
      if (now > events[events.length - 1].in) this.stop();
    }, 40);
  }
}

/**
 * Fetches, and throws the daemon's own words if it refuses.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
function download(name, contents) {
  const href = URL.createObjectURL(contents);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
