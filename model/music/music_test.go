package music

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestChordsAsPeopleTypeThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"Bb":      {"Bb", "B♭", "bb", "BB", " Bb ", "A#", "Bbmaj", "Bb major"},
		"Am7":     {"Am7", "am7", "A-7", "Amin7", "AMIN7", "Ami7", "A minor 7"},
		"Cmaj7":   {"Cmaj7", "CM7", "CΔ7", "CΔ", "CMAJ7", "Cma7", "C^7", "C∆7", "C△", "C7M"},
		"Bm7b5":   {"Bm7b5", "Bø", "Bø7", "Bm7(b5)", "Bm7♭5", "B-7b5"},
		"F#m7/A":  {"F#m7/A", "F♯m7/a", "f#m7 / A", "Gbm7/A"},
		"G#dim7":  {"G#dim7", "G#°7", "G#o7", "G#DIM7"},
		"Caug":    {"Caug", "C+", "CAUG"},
		"Dsus4":   {"Dsus4", "Dsus", "DSUS4"},
		"C69":     {"C6/9", "C69"},
		"E7/G#":   {"E7/G#", "E7/Ab"},
		"CmMaj7":  {"CmMaj7", "Cm(maj7)", "CmM7"},
		"Ebmadd9": {"Ebmadd9", "E♭m(add9)"},
		// A chart may ask for more than there is a quality for.
		"C7b9":     {"C13b9", "C7(b9,13)", "C7-9", "C7/b9", "C7b9#11", "C7b9b13"},
		"C7#9":     {"C7+9", "C7#9b13", "C7(♯9)"},
		"C7#11":    {"C9#11", "C7+11"},
		"C7b5":     {"C9b5", "C7-5", "C7b5#9"},
		"C7#5":     {"C9#5", "Caug9", "C7#5#9", "Calt"},
		"C9/E":     {"C7/9/E", "C7(9)/E", "C7add9/E"},
		"C13":      {"C7/9/13", "C7(9,13)"},
		"C9sus4":   {"C13sus4", "C13sus", "C9(sus)"},
		"Cm6":      {"Cm69", "Cm6/9", "C-69"},
		"Cm7":      {"Cm7b9", "Cm7(11)", "Cm7add11"},
		"Cm7b5":    {"Cm9b5", "Cm11b5", "Cø9", "Ch7"},
		"Cdim7":    {"Cdim9"},
		"Cmaj9":    {"C^9", "Cmaj11", "Cmaj7(9)", "C7M(9)", "C△9"},
		"Cmaj13":   {"CΔ13", "C∆13", "C^13"},
		"Cmaj7#11": {"Cmaj9#11", "Cmaj7b5", "CΔ(#11)"},
		"Fm":       {"Fmadd11", "Fmb6"},
		"FmMaj7":   {"Fm(maj9)", "F-^7", "Fm9(maj7)"},
		"Faug":     {"Fmaj7#5", "FΔ+"},
		"F":        {"Fadd11", "Fadd4"},
		"F5":       {"F(no3)", "Fomit3"},
	} {
		for _, text := range spellings {
			if chord, err := ParseChord(text); err != nil || chord.String() != want {
				t.Errorf("%q is %v (%v), not %s", text, chord, err, want)
			}
		}
	}
	for _, text := range []string{"", "H", "C/", "Cx", "7", "C/E/G", "♭", "C4", "C8", "C7b", "Cadd", "C7#8", "Cmm", "Cm4", "Cm5", "C(b5)", "C/9", "Chorus", "Coda"} {
		if chord, err := ParseChord(text); err == nil {
			t.Errorf("%q was read as %v", text, chord)
		}
	}
}

func TestEveryChordIsNamedAsItWasVoiced(t *testing.T) {
	for q := range Quality(Qualities) {
		for root := range Class(12) {
			chord := RootPosition(root, q)
			if got := Identify(chord.Voicing()); got != chord {
				t.Errorf("%v is named %v", chord, got)
			}
			if got := Identify(chord.Comping()); got != chord {
				t.Errorf("%v as comped is named %v", chord, got)
			}
			if got, err := ParseChord(chord.String()); err != nil || got != chord {
				t.Errorf("%v reads back as %v, %v", chord, got, err)
			}
		}
	}
}

func TestNamesFollowTheKey(t *testing.T) {
	for _, test := range []struct {
		key, want string
		keys      Keys
	}{
		{"E major", "G#m", KeysOf(56, 59, 63)}, {"Eb major", "Ab", KeysOf(56, 60, 63)}, {"Db major", "Gb", KeysOf(54, 58, 61)},
		{"C major", "C/E", KeysOf(52, 60, 67)}, {"A minor", "E/G#", KeysOf(56, 59, 64)}, {"D minor", "Bb", KeysOf(58, 62, 65)},
	} {
		key, err := ParseKey(test.key)
		if got := NameOf(test.keys, key); err != nil || got != test.want {
			t.Errorf("%v in %s is %s, not %s", test.keys, test.key, got, test.want)
		}
	}
}

func TestKeysPitchesAndMetresAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"Eb minor", "e♭ MINOR", "Ebm", "E flat minor", "D#min", "eb-minor"} {
		if key, err := ParseKey(text); err != nil || key != (Key{3, true}) {
			t.Errorf("%q is %v, %v", text, key, err)
		}
	}
	for _, text := range []string{"58", " Bb3", "b♭3", "A#3"} {
		if p, err := ParsePitch(text); err != nil || p != 58 {
			t.Errorf("%q is %v, %v", text, p, err)
		}
	}
	if m, err := ParseMetre(" 6 / 8"); err != nil || m.Bar() != 12 || m.Pulse() != 6 {
		t.Errorf("6/8 is %v, %v", m, err)
	}
	_, badKey := ParseKey("C dorian")
	_, badPitch := ParsePitch("128")
	_, badMetre := ParseMetre("4/3")
	if badKey == nil || badPitch == nil || badMetre == nil {
		t.Errorf("accepted: %v, %v, %v", badKey, badPitch, badMetre)
	}
}

func TestKeyFinder(t *testing.T) {
	for names, want := range map[string]string{
		"C Am F G": "C major", "Am Dm E7 Am": "A minor", "Fm7 Bb7 Ebmaj7": "Eb major", "D G A7": "D major",
		"Dm7 G7": "C major", "Gm7 C7": "F major", "Bm7b5 E7": "A minor",
	} {
		var finder KeyFinder
		for name := range strings.FieldsSeq(names) {
			chord, _ := ParseChord(name)
			finder.Hear(chord.Voicing(), 0.95)
		}
		if got := finder.Key().String(); got != want {
			t.Errorf("%v is in %s, not %s", names, got, want)
		}
	}
}

func TestKeyLockNeverSoundsALowerNoteForAHigherKey(t *testing.T) {
	for tonic := range Class(12) {
		scale := Key{Tonic: tonic}.Scale()
		for p := range Pitch(127) {
			if low, high := scale.Snap(p), scale.Snap(p+1); high < low || !scale.Has(low.Class()) {
				t.Fatalf("%v gives %v, and the key above it %v", p, low, high)
			}
		}
	}
}

func TestKeysAgreeWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		list, shift := []Pitch{Pitch(random.IntN(128)), Pitch(random.IntN(128)), Pitch(random.IntN(128))}, random.IntN(300)-150
		keys := KeysOf(list...)
		slices.Sort(list)
		if keys.Lowest() != list[0] || keys.Highest() != list[2] || !slices.Equal(keys.Pitches(), slices.Compact(slices.Clone(list))) {
			t.Fatalf("%v is held as %v", list, keys)
		}
		if want := KeysOf(list[0]+Pitch(shift), list[1]+Pitch(shift), list[2]+Pitch(shift)); keys.Up(shift) != want {
			t.Fatalf("%v up %d is %v", keys, shift, keys.Up(shift))
		}
	}
}

func TestTheTopLineSkipsTheAccompaniment(t *testing.T) {
	notes := []Note{{Start: 0, End: 2, Pitch: 72}, {Start: 0, End: 1, Pitch: 48}, {Start: 1, End: 2, Pitch: 55}, {Start: 2, End: 3, Pitch: 48}, {Start: 3, End: 4, Pitch: 71}}
	pitches := func(line []Note) (all []Pitch) {
		for _, n := range line {
			all = append(all, n.Pitch)
		}
		return all
	}
	if line, top := pitches(TopLine(notes)), pitches(TopNotes(notes)); !slices.Equal(line, []Pitch{72, 71}) || !slices.Equal(top, []Pitch{72, 48, 71}) {
		t.Errorf("the line is %v, the top notes %v", line, top)
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"F#m7/A", "C13(b9,#11)/E", "B♭ minor", "C-1", "12/8"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if chord, err := ParseChord(text); err == nil {
			if again, err := ParseChord(chord.String()); err != nil || again != chord {
				t.Errorf("%q is %v, which reads back as %v, %v", text, chord, again, err)
			}
		}
		if key, err := ParseKey(text); err == nil {
			if again, _ := ParseKey(key.String()); again != key {
				t.Errorf("%q is %v, which reads back as %v", text, key, again)
			}
		}
		if p, err := ParsePitch(text); err == nil && !Span(0, 127).Has(p) {
			t.Errorf("%q is pitch %d", text, p)
		}
		if m, err := ParseMetre(text); err == nil && m.Bar() < 1 {
			t.Errorf("%q has an empty bar", text)
		}
	})
}
