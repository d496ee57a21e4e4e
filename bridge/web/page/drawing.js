/** @import {Camera} from "./camera.js" */
/** @import {Chord} from "./types.js" */

const PAPER = "#12151c";
const INK = "#e9ecf2";

/** One frame of the map. Labels go on last, and one that would cover an earlier one is left out. */
export class Drawing {
  #pen;
  #camera;
  /** @type {{text: string, x: number, y: number, size: number, colour: string}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    this.#pen = pen;
    this.#camera = camera;
  }

  /**
   * @param {Chord[]} chords
   * @param {(chord: Chord) => string} colour
   */
  dots(chords, colour) {
    const { width, height, zoom } = this.#camera;
    const radius = Math.max(Math.min(width, height) / 330, 1.2) * Math.sqrt(zoom);
    for (const chord of chords) {
      const [x, y, size] = this.#camera.project(chord);
      this.#pen.fillStyle = colour(chord);
      this.#circle(x, y, radius * size * size);
      this.#pen.fill();
    }
  }

  /**
   * @param {Chord[]} chords
   * @param {number} radius
   */
  rings(chords, radius, colour = INK) {
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: radius > 5 ? 2 : 1 });
    for (const chord of chords) {
      const [x, y] = this.#camera.project(chord);
      this.#circle(x, y, radius);
      this.#pen.stroke();
    }
  }

  /**
   * Circles the cluster that most of the chords lie in.
   * @param {Chord[]} chords
   * @param {string} colour
   */
  lasso(chords, colour) {
    const points = chords.map((chord) => this.#camera.project(chord));
    const ranked = (/** @type {number[]} */ values, /** @type {number} */ share) => values.sort((a, b) => a - b)[Math.floor(share * values.length)];
    const [x, y] = [0, 1].map((axis) => ranked(points.map((point) => point[axis]), 0.5));
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: 2 });
    this.#circle(x, y, Math.max(ranked(points.map((point) => Math.hypot(point[0] - x, point[1] - y)), 0.75) + 4, 17));
    this.#pen.stroke();
  }

  /**
   * Joins chords in order. Each line bends to its left, so the way out and the way back stay apart.
   * @param {Chord[]} chords
   * @param {string} colour
   * @param {boolean} whole is for a whole piece, drawn faintly; otherwise the newest line is the brightest
   */
  path(chords, colour, whole) {
    const pen = this.#pen;
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: whole ? 1.2 : 2.2, lineCap: "round" });
    const points = chords.map((chord) => this.#camera.project(chord));
    points.forEach(([x, y], i) => {
      const [fromX, fromY] = points[Math.max(i - 1, 0)];
      pen.globalAlpha = whole ? Math.min(Math.max(5 / Math.sqrt(points.length), 0.1), 0.7) : 0.25 + (0.75 * (i + 1)) / points.length;
      pen.beginPath();
      pen.moveTo(fromX, fromY);
      pen.quadraticCurveTo((fromX + x) / 2 + (y - fromY) / 6, (fromY + y) / 2 - (x - fromX) / 6, x, y);
      pen.stroke();
      this.#circle(x, y, whole ? 3 : 4.5);
      pen.fill();
    });
    pen.globalAlpha = 1;
  }

  /**
   * @param {Chord} chord
   * @param {string} text
   * @param {number} size
   * @param {number} lift above the chord, in pixels
   */
  label(chord, text, size, lift, colour = INK) {
    const [x, y] = this.#camera.project(chord);
    this.#labels.push({ text, x, y: y - lift, size, colour });
  }

  finish() {
    const pen = this.#pen;
    const { width, height } = this.#camera;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4, strokeStyle: PAPER });
    /** @type {{x: number, y: number, half: number, size: number}[]} */
    const boxes = [];
    for (const label of this.#labels) {
      if (label.x < 0 || label.x > width || label.y < -20 || label.y > height + 20) continue;
      pen.font = `600 ${label.size}px system-ui, sans-serif`;
      const [size, half] = [label.size, pen.measureText(label.text).width / 2 + 2];
      const [x, y] = [Math.min(Math.max(label.x, half), width - half), Math.min(Math.max(label.y, size / 2), height - size / 2)];
      if (boxes.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < (box.size + size) / 2)) continue;
      boxes.push({ x, y, half, size });
      pen.fillStyle = label.colour;
      pen.strokeText(label.text, x, y);
      pen.fillText(label.text, x, y);
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   */
  #circle(x, y, radius) {
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
}
