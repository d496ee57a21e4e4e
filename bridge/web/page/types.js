// What the daemon sends. Times are seconds from now.

/**
 * @typedef {[number, number, number]} Place
 * @typedef {"flat" | "solid" | "fifths"} View
 * @typedef {{name: string, keys: number[], root: number, family: string} & Record<View, Place>} Chord
 * @typedef {{name: string, colour: string}} Family
 * @typedef {{families: Family[], chords: Chord[], landmarks: Chord[]}} Atlas
 * @typedef {{played: Chord, twin?: Chord}} Step
 * @typedef {{chords: number, distinct: number, returns: number, length: number, speed: number}} Figures
 * @typedef {{key: string, figures: Figures, steps: Step[]}} Route
 * @typedef {{in: number, data: [number, number, number], generated: boolean}} Midi
 * @typedef {{route: Route, times: number[] | null, tracks: string[], events: Midi[], midi: string}} Version
 */

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} group
 * @property {string} help
 * @property {string} accepts
 * @property {"choice" | "number" | "whole" | "text" | "numbers"} kind
 * @property {number} min
 * @property {number} max
 * @property {string} [zero] the word that stands below min
 * @property {string[]} [choices]
 */

/**
 * @typedef {object} State
 * @property {Record<string, string>} values
 * @property {{name: string, help: string}[]} presets
 * @property {string} preset
 * @property {string} learning
 * @property {Record<string, string>} bindings
 * @property {{name: string, text: string}[]} facts
 * @property {string} doing
 * @property {string} key
 * @property {{name: string, degree: string, keys: number[]}[]} pads
 * @property {number} tempo 0 while there is no pulse
 * @property {number} pulses in a bar
 */

/**
 * @typedef {{type: "hello", settings: Setting[], buttons: string[]}
 *   | {type: "state"} & State
 *   | {type: "midi", out: boolean} & Midi
 *   | {type: "heard" | "chose", name: string}
 *   | {type: "predicted", rank: number, chance: number, name: string, keys: number[]}
 *   | {type: "beat", bar: number, beat: number}
 *   | {type: "planned", pitch: number, in: number, until: number}
 *   | {type: "trail", steps: Step[]}
 *   | {type: "notice" | "refused", text: string}
 *   | {type: "demo", on: boolean}
 *   | {type: "cancelled" | "dragged" | "model" | "missed" | "alive"}} Message
 */

/** @typedef {(command: {do: string} & Record<string, unknown>) => void} Send */

export {};
