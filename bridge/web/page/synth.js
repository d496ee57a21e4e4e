import { readMidi } from "./dom.js";

/** @typedef {{part: string, pitch: number, held: boolean, end: (at: number) => void}} Voice */

const MOST_VOICES = 40;

/** An electric piano for the player and a rounder, bell-like one for Continuo, in a small room. */
export class Synth {
  muted = false;
  /** @type {{audio: AudioContext, input: AudioNode} | undefined} */
  #out;
  /** @type {Set<Voice>} */
  #voices = new Set();
  /** @type {Set<string>} */
  #pedals = new Set();

  get asleep() {
    return !this.muted && !this.#out;
  }

  /** Browsers allow sound only after a click or a key, so call it from one. */
  wake() {
    if (!this.#out) {
      const audio = new AudioContext({ latencyHint: "interactive" });
      const input = new GainNode(audio, { gain: 0.9 });
      const limiter = new DynamicsCompressorNode(audio, { threshold: -12, ratio: 8 });
      input.connect(limiter).connect(audio.destination);
      input.connect(new ConvolverNode(audio, { buffer: room(audio) })).connect(new GainNode(audio, { gain: 0.35 })).connect(limiter);
      this.#out = { audio, input };
    }
    void this.#out.audio.resume();
  }

  /**
   * Takes a note or a move of the pedal. Each channel of each stream has its own pedal.
   * @param {string} stream
   * @param {import("./types.js").Midi} midi
   */
  take(stream, midi) {
    const { channel, pitch, value, pedal, on } = readMidi(midi.data);
    const part = `${stream} ${channel}`;
    const at = (this.#out?.audio.currentTime ?? 0) + midi.in;
    if (pedal) this.#pedals[on ? "add" : "delete"](part);
    for (const voice of this.#voices) {
      const same = !pedal && voice.pitch === pitch;
      if (voice.part !== part) continue;
      if (same) voice.held = false;
      if ((same && on) || (!voice.held && !this.#pedals.has(part))) voice.end(at);
    }
    if (on && !pedal) this.#strike(part, pitch, value / 127, midi.generated, at);
  }

  /** Ends the notes of the streams whose names start so, or of them all. */
  hush(stream = "") {
    for (const voice of this.#voices) if (voice.part.startsWith(stream)) voice.end(this.#out?.audio.currentTime ?? 0);
    for (const part of this.#pedals) if (part.startsWith(stream)) this.#pedals.delete(part);
  }

  /**
   * @param {string} part
   * @param {number} pitch
   * @param {number} force from 0 to 1
   * @param {boolean} bell
   * @param {number} at
   */
  #strike(part, pitch, force, bell, at) {
    if (this.muted || !this.#out) return;
    const { audio, input } = this.#out;
    if (this.#voices.size >= MOST_VOICES) [...this.#voices][0].end(at);
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    const low = 2 ** ((60 - pitch) / 30); // low strings are richer and ring longer
    const tone = new OscillatorNode(audio, { frequency });
    const tine = new OscillatorNode(audio, { frequency: frequency * (bell ? 2 : 1), detune: 4 });
    const bite = new GainNode(audio, { gain: 0 });
    const level = new GainNode(audio, { gain: 0 });
    const damper = new GainNode(audio);
    const depth = frequency * low * (0.5 + 2 * force * force);
    bite.gain.setValueAtTime(depth, at).setTargetAtTime(depth * 0.3, at, bell ? 0.2 : 0.45);
    level.gain.setTargetAtTime(0.04 + 0.2 * force * force, at, 0.003).setTargetAtTime(0, at + 0.02, Math.min(1.8 * low, 3));
    tine.connect(bite).connect(tone.frequency);
    const pan = new StereoPannerNode(audio, { pan: (pitch - 64) / 120 + (bell ? 0.2 : -0.1) });
    tone.connect(level).connect(damper).connect(pan).connect(input);
    /** @type {Voice} */
    const voice = {
      part, pitch, held: true,
      end: (when) => {
        this.#voices.delete(voice);
        damper.gain.setTargetAtTime(0, when, 0.06);
        for (const oscillator of [tone, tine]) oscillator.stop(when + 0.5);
      },
    };
    for (const oscillator of [tone, tine]) {
      oscillator.start(at);
      oscillator.stop(at + 18);
    }
    tone.onended = () => {
      this.#voices.delete(voice);
      pan.disconnect();
    };
    this.#voices.add(voice);
  }
}

/**
 * Returns an echo of dull noise that dies in a second and a half.
 * @param {AudioContext} audio
 */
function room(audio) {
  const echo = audio.createBuffer(2, Math.round(1.5 * audio.sampleRate), audio.sampleRate);
  for (const samples of [echo.getChannelData(0), echo.getChannelData(1)]) {
    let noise = 0;
    for (let i = 0; i < samples.length; i++) {
      noise += 0.3 * (2 * Math.random() - 1 - noise);
      samples[i] = noise * (1 - i / samples.length) ** 4;
    }
  }
  return echo;
}
