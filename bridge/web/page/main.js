/** @import {Message, Midi} from "./types.js" */
import { byId, readMidi } from "./dom.js";
import { Files, request } from "./files.js";
import { Hands } from "./hands.js";
import { Instrument, onShortcut } from "./instrument.js";
import { connect } from "./link.js";
import { ChordMap } from "./map.js";
import { Roll } from "./roll.js";
import { Settings } from "./settings.js";
import { Stage, showFacts, toast } from "./stage.js";
import { Synth } from "./synth.js";

/** @type {Settings | undefined} */
let settings;
let reharmonising = false;
let demoPlaying = false;
let askedForClick = false;

const send = connect(receive, lost);
const synth = new Synth();
const hands = new Hands(send);
const instrument = new Instrument(hands);
const stage = new Stage(hands);
const roll = new Roll(/** @type {HTMLCanvasElement} */ (byId("roll")), (sounding) => instrument.light(sounding));
const map = new ChordMap(byId("map"), {
  play: (keys) => hands.tap(keys),
  drag: (from, to) => send({ do: "drag", keys: from.keys, to: to.keys }),
});
const files = new Files({
  play(midi) {
    synth.take("file", midi);
    roll.take("file", midi);
  },
  start: (about) => stage.about(about),
  stop() {
    stage.about();
    hush("file");
  },
  piece: (steps) => map.showPiece(steps),
  trail(steps) {
    const last = steps.at(-1);
    if (last) stage.heard(last.played.name);
    stage.chose(last?.twin?.name ?? "");
    stage.pairs(steps);
    map.showTrail(steps);
  },
});

/** @param {Message} message */
function receive(message) {
  switch (message.type) {
    case "hello":
      document.body.classList.remove("offline");
      settings = new Settings(message.settings, message.buttons, send);
      return loadMap();
    case "state":
      reharmonising = message.values.mode === "reharmonise";
      for (const part of [settings, stage, instrument]) part?.show(message);
      return showFacts(message.facts);
    case "midi": return hear(message);
    case "heard": return stage.heard(message.name);
    case "chose": return stage.chose(message.name);
    case "predicted": return stage.predicted(message);
    case "beat": return stage.beat(message.bar, message.beat);
    case "planned": return roll.plan(message);
    case "cancelled": return roll.cancel();
    case "trail":
      stage.pairs(message.steps);
      return map.showTrail(message.steps);
    case "refused":
      settings?.show();
      return toast(message.text, true);
    case "notice": return toast(message.text, false);
    case "demo": return showDemo(message.on);
    case "dragged": return files.redraw();
    case "model": return loadMap();
    case "missed": return hush("live");
  }
}

/**
 * The player is heard as played, whatever thru says, except that a
 * reharmonisation stands in the player's place. Releases always get through.
 * @param {Midi & {out: boolean}} midi
 */
function hear(midi) {
  const { on, pedal } = readMidi(midi.data);
  const [stream, strike] = [midi.out ? "live out" : "live in", on && !pedal];
  if (strike && synth.asleep && !askedForClick) {
    askedForClick = true;
    toast("Click anywhere to hear this page's synth, or turn its sound off.", false);
  }
  if (!strike || midi.generated || midi.out === reharmonising) synth.take(stream, midi);
  if (!strike || midi.generated || !midi.out) roll.take(stream, midi);
}

/** @param {string} stream */
function hush(stream) {
  synth.hush(stream);
  roll.hush(stream);
}

function lost() {
  document.body.classList.add("offline");
  byId("link").textContent = "Continuo is not answering: trying again…";
  hands.letGo();
  hush("live");
  roll.cancel();
  showDemo(false);
}

function loadMap() {
  request("map").then((response) => response.json()).then((atlas) => map.show(atlas), (error) => toast(`The map did not load: ${error.message}`, true));
}

/** @param {boolean} on */
function showDemo(on) {
  demoPlaying = on;
  byId("demo").textContent = on ? "Stop the demo" : "Play a demo";
}

/** @param {boolean} muted */
function mute(muted) {
  synth.muted = muted;
  if (muted) synth.hush();
  byId("sound").ariaPressed = `${!muted}`;
  byId("sound").textContent = muted ? "Sound off" : "Sound on";
  localStorage.setItem("muted", `${muted}`);
}

function panic() {
  hands.letGo();
  files.stop();
  hush("");
  send({ do: "press", name: "panic" });
}

for (const gesture of ["pointerdown", "pointerup", "keydown"]) addEventListener(gesture, () => synth.muted || synth.wake(), true);
byId("demo").onclick = () => send({ do: "demo", on: !demoPlaying });
byId("answer").onclick = () => send({ do: "press", name: "answer" });
byId("panic").onclick = panic;
byId("sound").onclick = () => {
  mute(!synth.muted);
  synth.wake();
};
onShortcut((code) => {
  if (code === "Escape") panic();
  return false;
});
mute(localStorage.getItem("muted") === "true");
