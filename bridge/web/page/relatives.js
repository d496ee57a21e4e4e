/** @import {Atlas, Chord, Family} from "./types.js" */

const GREY = "#2f3646";

/**
 * Returns a chord's pitch classes as bits, counted up from a root.
 * @param {number[]} keys
 */
function classesOf(keys, root = 0) {
  return keys.reduce((bits, key) => bits | (1 << (key + 12 - root) % 12), 0);
}

/**
 * Returns the chords on the map that a musician would call a chord's relatives.
 * @param {Chord} chord
 * @param {Atlas} atlas
 * @returns {{name: string, colour: string, chords: Chord[], triad?: Chord}[]}
 */
export function relativesOf(chord, { chords, landmarks }) {
  const bass = chord.keys[0];
  const voicings = (/** @type {number[]} */ keys, among = chords) => among.filter((other) => classesOf(other.keys) === classesOf(keys));
  const shifted = (/** @type {Chord} */ { keys }) =>
    keys.length === chord.keys.length && keys[0] !== bass && (keys[0] - bass) % 12 === 0 && keys.every((key, i) => key - keys[0] === chord.keys[i] - bass);
  const triads = (/** @type {number} */ up, /** @type {number} */ third) => {
    const keys = [0, third, 7].map((tone) => tone + chord.root + up);
    return { chords: voicings(keys), triad: voicings(keys, landmarks)[0] };
  };
  const [same, minor] = [voicings(chord.keys), chord.family === "minor"];
  const opposites = [
    { name: "parallel", colour: "#ff8fd0", ...triads(0, minor ? 4 : 3) },
    { name: "relative", colour: "#8fd0ff", ...(minor ? triads(3, 4) : triads(9, 3)) },
  ];
  return [
    { name: "inversions", colour: "#ffffff", chords: same.filter((other) => (other.keys[0] - bass) % 12 !== 0) },
    { name: "octaves", colour: "#fff04d", chords: same.filter(shifted) },
    ...(["major", "dominant", "minor"].includes(chord.family) ? opposites : []),
    { name: "dominant", colour: "#b6f58a", ...triads(7, 4) },
  ].filter((group) => group.chords.length > 0);
}

/** @typedef {{legend: Family[], colour: (chord: Chord) => string}} Colouring */

/**
 * Returns the ways to colour a map, by name.
 * @param {Atlas} atlas
 * @returns {Record<string, Colouring>}
 */
export function colourings({ families }) {
  const ofFamily = Object.fromEntries(families.map((family) => [family.name, family.colour]));
  const group = (/** @type {string} */ name, /** @type {string} */ colour, /** @type {(chord: Chord) => unknown} */ holds) => ({
    legend: [{ name, colour }, { name: "the rest", colour: GREY }],
    colour: (/** @type {Chord} */ chord) => (holds(chord) ? colour : GREY),
  });
  const holding = (/** @type {number} */ interval) => (/** @type {Chord} */ chord) => classesOf(chord.keys, chord.root) & (1 << interval);
  const hue = (/** @type {number} */ root) => `hsl(${((root * 7) % 12) * 30} 55% 64%)`;
  const roots = "C G D A E B F# Db Ab Eb Bb F".split(" ").map((name, fifths) => ({ name, colour: hue((fifths * 7) % 12) }));
  return {
    "Chord quality": { legend: families, colour: (chord) => ofFamily[chord.family] },
    "Root": { legend: roots, colour: (chord) => hue(chord.root) },
    "Single notes": group("single notes", ofFamily["single note"], (chord) => chord.family === "single note"),
    "Minor third": group("a minor third above the root", ofFamily.minor, holding(3)),
    "Major third": group("a major third above the root", ofFamily.major, holding(4)),
    "Fifth": group("a fifth above the root", ofFamily.dominant, holding(7)),
  };
}
