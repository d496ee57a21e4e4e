package pulse

import "math"

// The numbers in this file are what the tracker assumes about music. They were
// chosen on the valid split; `continuo pulse --split valid` scores a change.

// fill is the chance that a place of each level has a chord, in each texture.
var fill = [textures][levels]float64{
	{0.92, 0.08, 0.02, 0.015, 0.003, 0.001, 0.001}, // whole bars
	{0.92, 0.92, 0.1, 0.04, 0.003, 0.001, 0.001},   // half bars
	{0.93, 0.88, 0.88, 0.13, 0.01, 0.001, 0.001},   // beats
	{0.94, 0.91, 0.91, 0.8, 0.03, 0.003, 0.002},    // eighths
	{0.94, 0.92, 0.9, 0.8, 0.75, 0.002, 0.002},     // sixteenths
	{0.85, 0.8, 0.8, 0.04, 0.01, 0.6, 0.08},        // swing
	{0.95, 0.95, 0.95, 0.01, 0.003, 0.85, 0.9},     // triplets
}

// At each chord the texture is drawn again from usualTextures, with the chance textureChange.
var usualTextures = mix{0.1, 0.1, 0.25, 0.3, 0.15, 0.06, 0.04}

const textureChange = 0.3

// The chances of each level for the first chord of a phrase, and for the first at a new tempo in mid-phrase.
var (
	phraseOpening = [levels]float64{1, 0.04, 0.06, 0.03, 0.003, 0.005, 0.001}
	tempoOpening  = [levels]float64{1, 0.8, 0.8, 0.5, 0.1, 0.1, 0.02}
)

// A manner is how strictly a player keeps time.
type manner uint8

const (
	steady manner = iota
	easy
	rubato
)

var habits = [...]struct {
	share  float64 // of new readings
	noise  float64 // standard deviation of a chord about its true time, in seconds
	drift  float64 // of the logarithm of the tempo, over one beat
	wander float64 // of the phase, in seconds, over one second
	stray  float64 // ornaments a second
}{
	steady: {share: 0.5, noise: 0.012, drift: 0.003, wander: 0.006, stray: 0.45},
	easy:   {share: 0.4, noise: 0.02, drift: 0.01, wander: 0.012, stray: 0.4},
	rubato: {share: 0.1, noise: 0.01, drift: 0.02, wander: 0.045, stray: 0.35},
}

const (
	noteNoise = 0.015 // standard deviation of a note about its chord, in seconds

	// Chances at each chord.
	newTempo   = 0.001
	newManner  = 0.007
	newBarLine = 0.001 // for each place it could move to
	upbeat     = 0.05  // the same, at the start of a phrase

	tempoWidth = 0.28 // standard deviation of the logarithm of the tempo about the expected one
	tempoPull  = 0.05 // how much of that preference is applied again each second
)

// attackAccents says how well a chord's own cues suit each level.
func attackAccents(c cues) [levels]float64 {
	return accents(0.65*c.size+0.45*c.depth+0.95*c.force+0.3*c.novelty, 0.2*c.size+0.65*c.depth+0.45*c.novelty)
}

// lengthAccents does the same for the cues that are known only at the next chord.
func lengthAccents(long, held float64) [levels]float64 {
	return accents(0.7*long+0.35*held, 0.55*long+0.45*held)
}

// accents turns signs of a beat, and signs of a bar line, into odds for each level.
func accents(ofBeat, ofBar float64) (suit [levels]float64) {
	beatRank := [levels]float64{1.25, 1, 0.8, -0.15, -0.5, -0.25, -0.45}
	barRank := [levels]float64{downbeat: 1.1, halfBar: 0.45}
	for l := range suit {
		suit[l] = math.Exp(ofBeat*beatRank[l] + ofBar*barRank[l])
	}
	return suit
}
