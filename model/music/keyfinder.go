package music

// KeyFinder estimates the key from the pitch classes heard lately.
type KeyFinder struct {
	weight [12]float32
	key    Key
	last   Chord // the latest of three pitch classes or more
}

// How strongly each scale degree speaks for a key, with a mean of zero.
var degreeWeights = [2][12]float32{
	{2.3, -2.2, 0.6, -2.0, 1.5, 0.9, -1.9, 2.0, -2.0, 0.8, -1.0, 1.0},
	{2.3, -2.1, 0.7, 1.6, -2.1, 0.9, -2.0, 2.0, 0.6, -1.5, 0.0, -0.4},
}

// Hear adds one chord or note, after fading what came before by the factor keep.
func (f *KeyFinder) Hear(keys Keys, keep float32) {
	if keys.Empty() {
		return
	}
	for c := range f.weight {
		f.weight[c] = f.weight[c]*keep + 1e-20 // never denormal, which is slow
	}
	for c := range keys.Classes().All() {
		f.weight[c]++
	}
	f.weight[keys.Lowest().Class()] += 0.3
	f.hearCadence(keys)
	best := f.fit(f.key) * 1.03 // the present key keeps its place in a near tie
	for i := range 24 {
		candidate := Key{Class(i % 12), i >= 12}
		if fit := f.fit(candidate); fit > best {
			f.key, best = candidate, fit
		}
	}
}

// hearCadence lets a ii-V speak for its tonic, which has yet to sound.
func (f *KeyFinder) hearCadence(keys Keys) {
	if keys.Classes().Count() < 3 {
		return
	}
	chord, two := Identify(keys), f.last.Quality.Triad()
	if chord.Quality.Basic() == Dominant7 && chord.Root == f.last.Root.Up(5) && (two == Minor || two == Diminished) {
		f.weight[chord.Root.Up(5)]++
	}
	f.last = chord
}

func (f *KeyFinder) fit(k Key) (sum float32) {
	degrees := &degreeWeights[0]
	if k.Minor {
		degrees = &degreeWeights[1]
	}
	for degree, w := range degrees {
		sum += w * f.weight[(int(k.Tonic)+degree)%12]
	}
	return sum
}

// Key returns the estimate, which is C major until something is heard.
func (f *KeyFinder) Key() Key { return f.key }
