/** @import {Chord, View} from "./types.js" */

/** Turns a chord's place into CSS pixels. */
export class Camera {
  /** @type {View} */
  view = "flat";
  width = 1;
  height = 1;
  zoom = 1;
  pan = [0, 0];
  spin = 0;
  tilt = 0.85;

  get #radius() {
    return (Math.min(this.width, this.height) / 2 - 18) * this.zoom;
  }

  /** @param {View} view */
  reset(view) {
    Object.assign(this, new Camera(), { view, width: this.width, height: this.height });
  }

  /**
   * @param {Chord} chord
   * @returns {[number, number, number]} x, y, and a size that is larger for what is nearer
   */
  project(chord) {
    let [x, y] = chord[this.view];
    let size = 1;
    if (this.view === "solid") {
      const [z, across] = [chord.solid[2], x * Math.sin(this.spin) + y * Math.cos(this.spin)];
      x = x * Math.cos(this.spin) - y * Math.sin(this.spin);
      y = across * Math.cos(this.tilt) + z * Math.sin(this.tilt);
      size = 3.8 / (3.5 + across * Math.sin(this.tilt) - z * Math.cos(this.tilt));
    }
    return [this.width / 2 + this.pan[0] + x * size * this.#radius, this.height / 2 + this.pan[1] - y * size * this.#radius, size];
  }

  /**
   * Turns the solid view, and slides the others.
   * @param {number} dx
   * @param {number} dy
   */
  drag(dx, dy) {
    if (this.view === "solid") [this.spin, this.tilt] = [this.spin + dx / 150, this.tilt - dy / 150];
    else this.#panTo(this.pan[0] + dx, this.pan[1] + dy);
  }

  /** Zooms about a point, which is the middle unless given. */
  magnify(factor = 1, x = this.width / 2, y = this.height / 2) {
    const before = this.zoom;
    this.zoom = Math.min(Math.max(before * factor, 1), 12);
    const [grown, dx, dy] = [this.zoom / before, x - this.width / 2, y - this.height / 2];
    this.#panTo(dx + (this.pan[0] - dx) * grown, dy + (this.pan[1] - dy) * grown);
  }

  /** @param {number[]} pan is kept within what zooming has hidden */
  #panTo(...pan) {
    const reach = this.#radius * (1 - 1 / this.zoom);
    this.pan = pan.map((each) => Math.min(Math.max(each, -reach), reach));
  }

  /**
   * @param {Chord[]} chords
   * @param {number} x
   * @param {number} y
   * @param {number} reach in pixels
   */
  nearest(chords, x, y, reach) {
    let found;
    for (const chord of chords) {
      const [cx, cy] = this.project(chord);
      const distance = Math.hypot(cx - x, cy - y);
      if (distance <= reach) [found, reach] = [chord, distance];
    }
    return found;
  }
}
