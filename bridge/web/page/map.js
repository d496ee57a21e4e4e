/** @import {Atlas, Chord, Step, View} from "./types.js" */
import { Camera } from "./camera.js";
import { IT, YOU, make, noteName, painter, segments } from "./dom.js";
import { Drawing } from "./drawing.js";
import { colourings, relativesOf } from "./relatives.js";

/** @type {Record<string, View>} */
const VIEWS = { "2-D": "flat", "3-D": "solid", "Fifths": "fifths" };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The chord map, with its controls, inside an element. */
export class ChordMap {
  /** @type {Atlas} */
  #atlas = { families: [], chords: [], landmarks: [] };
  /** @type {Step[]} */
  #trail = [];
  /** @type {Step[]} */
  #piece = [];
  /** @type {Chord | undefined} */
  #pointed;
  /** @type {ReturnType<typeof relativesOf>} */
  #relatives = [];
  /** @type {{x: number, y: number, moved: boolean, grabbed?: Chord} | undefined} */
  #gesture;
  #camera = new Camera();
  #backdrop = make("canvas", { "aria-hidden": "true" });
  #canvas = make("canvas", {
    tabindex: "0", role: "application",
    "aria-label": "Chord map. Arrows move between chords, Enter plays one, and Shift with Enter drags your last chord to it.",
  });
  #colouring = make("select", { "aria-label": "Colour by" });
  #legend = make("div", { class: "legend" });
  #caption = make("p", { class: "caption", role: "status" }, "Drawing the map…");
  #actions;
  #repaintBackdrop = painter(this.#backdrop, (pen, width, height) => this.#paintBackdrop(pen, width, height));
  #repaint = painter(this.#canvas, (pen) => this.#paint(pen));

  /**
   * @param {HTMLElement} element
   * @param {{play: (keys: number[]) => void, drag?: (from: Chord, to: Chord) => void}} actions
   */
  constructor(element, actions) {
    this.#actions = actions;
    const views = make("div", { class: "segments", role: "group", "aria-label": "View" });
    const mark = segments(views, Object.keys(VIEWS), (name) => {
      mark(name);
      this.#move(() => this.#camera.reset(VIEWS[name]));
    });
    mark("2-D");
    const zooms = [make("button", { "aria-label": "Zoom out" }, "−"), make("button", { "aria-label": "Zoom in" }, "+")];
    zooms.forEach((button, i) => (button.onclick = () => this.#move(() => this.#camera.magnify(i ? 1.5 : 1 / 1.5))));
    this.#colouring.onchange = () => {
      this.#explain();
      this.#repaintBackdrop();
    };
    element.classList.add("map");
    element.append(make("div", { class: "tools" }, views, this.#colouring, ...zooms), make("div", { class: "frame" }, this.#backdrop, this.#canvas), this.#legend, this.#caption);
    this.#listen(this.#canvas);
  }

  /** @param {Atlas} atlas */
  show(atlas) {
    this.#atlas = atlas;
    if (!this.#colouring.length) this.#colouring.append(...Object.keys(colourings(atlas)).map((name) => make("option", {}, name)));
    this.#repaintBackdrop();
    this.#point(undefined);
  }

  /** @param {Step[]} steps are the last chords played */
  showTrail(steps) {
    const first = this.#trail.length === 0;
    this.#trail = steps;
    if (first && this.#atlas.chords.length) this.#point(this.#pointed);
    this.#repaint();
  }

  /** @param {Step[]} steps are a whole piece */
  showPiece(steps) {
    this.#piece = steps;
    this.#repaintBackdrop();
  }

  /** The legend explains the outlines while there are any, and otherwise the dots. */
  #explain() {
    const outlines = this.#relatives.map(({ name, colour, triad }) => ({ name: triad ? `${name}: ${triad.name}` : name, colour }));
    const entries = (outlines.length ? outlines : (colourings(this.#atlas)[this.#colouring.value]?.legend ?? [])).map(({ name, colour }) => {
      const dot = make("i");
      dot.style.background = colour;
      return make("span", {}, dot, name);
    });
    this.#legend.replaceChildren(...entries);
  }

  /** @param {() => void} change moves the camera */
  #move(change) {
    change();
    this.#repaintBackdrop();
    this.#repaint();
  }

  /** @param {Chord | undefined} chord */
  #point(chord) {
    const grabbed = this.#gesture?.moved && this.#gesture.grabbed;
    this.#pointed = chord;
    this.#relatives = chord && !grabbed ? relativesOf(chord, this.#atlas) : [];
    let caption = "Point at a chord to see its relatives. Click to play it.";
    if (this.#actions.drag && this.#trail.length) caption = "Drag the amber path to another chord to reharmonise.";
    if (chord) caption = `${chord.name}: ${chord.keys.map(noteName).join(" ")}`;
    if (chord && grabbed) caption = `Move every chord as ${grabbed.name} moves to ${chord.name}`;
    this.#caption.textContent = caption;
    this.#explain();
    this.#repaint();
  }

  /** @param {HTMLCanvasElement} canvas */
  #listen(canvas) {
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#gesture = { x: event.offsetX, y: event.offsetY, moved: false, grabbed: this.#handleAt(event) };
      this.#point(this.#chordAt(event));
    };
    canvas.onpointermove = (event) => this.#slide(event);
    canvas.onpointerup = () => {
      const [gesture, chord] = [this.#gesture, this.#pointed];
      this.#gesture = undefined;
      if (chord && gesture && !gesture.moved) this.#actions.play(chord.keys);
      else if (chord && gesture?.grabbed) this.#actions.drag?.(gesture.grabbed, chord);
      if (gesture?.moved) this.#point(undefined);
    };
    canvas.onpointercancel = () => (this.#gesture = undefined);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && this.#point(undefined);
    canvas.onblur = () => this.#point(undefined);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#move(() => this.#camera.magnify(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY));
    };
    canvas.onkeydown = (event) => this.#key(event);
  }

  /** @param {PointerEvent} event */
  #handleAt({ offsetX, offsetY, pointerType }) {
    const path = this.#actions.drag ? [...this.#piece, ...this.#trail] : [];
    return this.#camera.nearest(path.map((step) => step.played), offsetX, offsetY, pointerType === "mouse" ? 10 : 22);
  }

  /** @param {PointerEvent} event */
  #chordAt(event) {
    return this.#handleAt(event) ?? this.#camera.nearest([...this.#atlas.chords, ...this.#piece.map((step) => step.played)], event.offsetX, event.offsetY, 18);
  }

  /** @param {PointerEvent} event */
  #slide(event) {
    const [gesture, x, y] = [this.#gesture, event.offsetX, event.offsetY];
    if (!gesture) {
      const chord = this.#chordAt(event);
      this.#canvas.style.cursor = this.#handleAt(event) ? "grab" : chord ? "pointer" : "";
      if (chord !== this.#pointed) this.#point(chord);
      return;
    }
    gesture.moved ||= Math.hypot(x - gesture.x, y - gesture.y) > 6;
    if (!gesture.moved) return;
    if (gesture.grabbed) {
      this.#point(this.#camera.nearest(this.#atlas.landmarks, x, y, 12) ?? this.#camera.nearest(this.#atlas.chords, x, y, 60));
    } else {
      this.#move(() => this.#camera.drag(x - gesture.x, y - gesture.y));
      Object.assign(gesture, { x, y });
    }
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [arrow, last] = [ARROWS[event.key], (this.#trail.at(-1) ?? this.#piece.at(-1))?.played];
    const chord = this.#pointed ?? last ?? this.#atlas.landmarks[0];
    if (!chord || (!arrow && event.key !== "Enter")) return;
    event.preventDefault();
    if (arrow && event.shiftKey) {
      this.#move(() => this.#camera.drag(30 * arrow[0], 30 * arrow[1]));
    } else if (arrow) {
      const [x, y] = this.#camera.project(chord);
      const ahead = this.#atlas.chords.filter((other) => {
        const [otherX, otherY] = this.#camera.project(other);
        return (otherX - x) * arrow[0] + (otherY - y) * arrow[1] > 8;
      });
      this.#point(this.#camera.nearest(ahead, x + 20 * arrow[0], y + 20 * arrow[1], Infinity) ?? chord);
    } else if (event.shiftKey && last) {
      this.#actions.drag?.(last, chord);
    } else if (!event.repeat) {
      this.#actions.play(chord.keys);
    }
  }

  /**
   * What seldom changes has a canvas of its own, so that playing does not redraw 5,000 dots.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #paintBackdrop(pen, width, height) {
    Object.assign(this.#camera, { width, height });
    if (!this.#atlas.chords.length) return;
    const drawing = new Drawing(pen, this.#camera);
    pen.globalAlpha = 0.62;
    drawing.dots(this.#atlas.chords, colourings(this.#atlas)[this.#colouring.value].colour);
    drawing.path(this.#piece.flatMap((step) => step.twin ?? []), IT, true);
    drawing.path(this.#piece.map((step) => step.played), YOU, true);
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paint(pen) {
    const drawing = new Drawing(pen, this.#camera);
    const [pointed, last] = [this.#pointed, this.#trail.at(-1)];
    drawing.path(this.#trail.flatMap((step) => step.twin ?? []), IT, false);
    drawing.path(this.#trail.map((step) => step.played), YOU, false);
    for (const { name, chords, colour } of this.#relatives) {
      if (name === "inversions" || name === "octaves") drawing.rings(chords, name === "octaves" ? 4.5 : 2.2, colour);
      else drawing.lasso(chords, colour);
    }
    if (pointed) {
      if (this.#gesture?.moved && this.#gesture.grabbed) drawing.path([this.#gesture.grabbed, pointed], "#fff", false);
      drawing.rings([pointed], 8);
      drawing.label(pointed, pointed.name, 18, 21);
    }
    if (last) {
      drawing.rings([last.played], 9, YOU);
      drawing.label(last.played, last.played.name, 16, 21, YOU);
      if (last.twin && last.twin.name !== last.played.name) drawing.label(last.twin, last.twin.name, 16, -17, IT);
    }
    for (const landmark of this.#atlas.landmarks) {
      const named = [pointed, last?.played, last?.twin].some((chord) => chord?.name === landmark.name);
      const colour = this.#relatives.find((group) => group.triad?.name === landmark.name)?.colour ?? (pointed && "#99a2b5");
      if (!named) drawing.label(landmark, landmark.name, landmark.family === "major" ? 14 : 12, 0, colour);
    }
    drawing.finish();
  }
}
