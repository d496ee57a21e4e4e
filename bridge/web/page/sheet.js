// The script of the file that `continuo map` writes.
import { byId } from "./dom.js";
import { ChordMap } from "./map.js";
import { Synth } from "./synth.js";

/** @type {{map: import("./types.js").Atlas, route: import("./types.js").Route | null}} */
const data = JSON.parse(byId("data").textContent ?? "");
const synth = new Synth();
const map = new ChordMap(byId("map"), {
  play(keys) {
    synth.wake();
    synth.hush();
    for (const key of keys) synth.take("map", { data: [0x90, key, 88], in: 0, generated: false });
  },
});
map.show(data.map);
map.showPiece(data.route?.steps ?? []);
