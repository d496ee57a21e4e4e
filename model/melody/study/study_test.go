package study

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/model/melody/drbm"
	"continuo/model/modelfile"
	"continuo/model/music"
)

var archs = []Arch{DRBM, NGram, Best}

func options(arch Arch) Options { return Options{Arch: arch, Options: drbm.Options{Order: 3, Seed: 1}} }

func tuneOf(length music.Beats, pitches ...music.Pitch) (t music.Tune) {
	for i, p := range pitches {
		start := length * music.Beats(i)
		t.Notes = append(t.Notes, music.Note{Start: start, End: start + length, Pitch: p, Velocity: 80})
	}
	return t
}

// walks returns tunes in two folds that wander among five pitches a stride apart.
func walks(origin string, stride music.Pitch, length music.Beats) (tunes []music.Tune) {
	random := rand.New(rand.NewPCG(uint64(stride), math.Float64bits(float64(length))))
	for i := range 6 {
		pitches := []music.Pitch{60}
		for len(pitches) < 16 {
			next := pitches[len(pitches)-1] + stride*music.Pitch(2*random.IntN(2)-1)
			pitches = append(pitches, min(max(next, 60-2*stride), 60+2*stride))
		}
		t := tuneOf(length, pitches...)
		t.Name, t.Origin, t.Fold = fmt.Sprint(origin, i), origin, i%2
		tunes = append(tunes, t)
	}
	return tunes
}

var twoOrigins = append(walks("steps", 2, 1), walks("leaps", 5, 1)...)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func reread(s stored) *modelfile.File { return must(modelfile.Decode(must(s.File().Encode()))) }

func TestPredictors(t *testing.T) {
	for _, arch := range archs {
		t.Run(string(arch), func(t *testing.T) {
			p := must(Train(twoOrigins, options(arch)))
			score := Evaluate(p, twoOrigins)
			if score.CrossEntropy > 1.6 {
				t.Errorf("%v bits on walks of one bit a note", score.CrossEntropy)
			}
			for name, again := range map[string]Predictor{
				"saved and loaded": must(LoadPredictor(reread(p))),
				"trained again":    must(Train(twoOrigins, options(arch))),
			} {
				if diff := cmp.Diff(score, Evaluate(again, twoOrigins)); diff != "" {
					t.Error(name, diff)
				}
			}
		})
	}
}

func TestOneNoteIsEnoughForFiniteAnswers(t *testing.T) {
	for _, arch := range archs {
		for _, only := range []music.Pitch{0, 127} {
			follower := must(Train([]music.Tune{tuneOf(1, only)}, options(arch))).Follow("unknown")
			for _, p := range []music.Pitch{127, 0, 60, 0, 1} {
				var sum float32
				for _, chance := range follower.Next() {
					sum += chance
				}
				if bits := follower.Hear(p); !(bits < 30) || math.Abs(float64(sum)-1) > 1e-3 {
					t.Errorf("%s: %v bits for %v, of chances that sum to %v", arch, bits, p, sum)
				}
			}
		}
	}
}

// Noise can be memorised but not predicted, so a test fold that leaked into training would show.
func TestCrossValidationCannotPredictNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var noise []music.Tune
	for i := range 6 {
		pitches := make([]music.Pitch, 20)
		for j := range pitches {
			pitches[j] = 60 + music.Pitch(random.IntN(16))
		}
		noise = append(noise, tuneOf(1, pitches...))
		noise[i].Fold = i % 2
	}
	for _, arch := range archs {
		if score := must(CrossValidate(noise, options(arch))); score.CrossEntropy < 3.9 || score.Sets[0].Notes != 120 {
			t.Errorf("%s on noise of four bits a note: %+v", arch, score)
		}
	}
}

func TestClassifiers(t *testing.T) {
	for _, arch := range archs {
		confusion := must(CrossClassify(twoOrigins, options(arch)))
		if diff := cmp.Diff(&Confusion{[]string{"steps", "leaps"}, [][]int{{6, 0}, {0, 6}}, 100, 100}, confusion); diff != "" {
			t.Error(arch, diff)
		}
		c := must(TrainClassifier(twoOrigins, options(arch)))
		short := tuneOf(0, 3)
		want := c.Classify(&short)
		if diff := cmp.Diff(want, must(LoadClassifier(reread(c))).Classify(&short)); diff != "" {
			t.Error(arch, diff)
		}
	}
}

func TestBestClassifierHearsRhythm(t *testing.T) {
	tunes := append(walks("slow", 2, 1), walks("quick", 2, 0.25)...)
	if confusion := must(CrossClassify(tunes, options(Best))); confusion.Accuracy < 100 {
		t.Errorf("%+v", confusion)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	_, oneFold := CrossValidate(twoOrigins[:1], options(NGram))
	_, oneClass := TrainClassifier(twoOrigins[:6], options(Best))
	_, notClassifier := LoadClassifier(Builtin().File())
	_, notMelody := LoadPredictor(&modelfile.File{Arch: "lanes"})
	for want, err := range map[string]error{"two folds": oneFold, "two classes": oneClass, "--classifier": notClassifier, "lanes": notMelody} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want mention of %q", err, want)
		}
	}
}

func TestContinueKeepsTheBarAndTheRange(t *testing.T) {
	waltz := tuneOf(1, 67, 72, 74, 76, 72) // an upbeat, a bar and a downbeat
	for i := range waltz.Notes {
		waltz.Notes[i].Start += 2
		waltz.Notes[i].End += 2
	}
	waltz.Metres = []music.MetreChange{{Metre: music.Metre{Count: 3, Unit: 4}}}
	more := Continue(Builtin(), &waltz, 4, 1, 7)
	var starts []music.Beats
	for _, n := range more {
		if starts = append(starts, n.Start); n.Pitch < 63 || n.Pitch > 80 || n.End != n.Start+1 {
			t.Errorf("%+v", n)
		}
	}
	if diff := cmp.Diff([]music.Beats{8, 9, 10, 11, 12, 14, 15, 16, 17, 18}, starts); diff != "" {
		t.Error(diff)
	}
	if !slices.Equal(more, Continue(Builtin(), &waltz, 4, 1, 7)) || slices.Equal(more, Continue(Builtin(), &waltz, 4, 1, 8)) {
		t.Error("the seed does not decide the notes")
	}
	if click := tuneOf(0, 127); len(Continue(Builtin(), &click, 2, 0, 1)) != 2 {
		t.Error("one note with no length is not carried on a note a bar")
	}
}

// FuzzLoad overwrites one stored number of each kind of model: it must fail cleanly or still work.
func FuzzLoad(f *testing.F) {
	var models []stored
	few := []music.Tune{twoOrigins[0], twoOrigins[6]}
	for _, arch := range archs {
		models = append(models, must(Train(few, options(arch))), must(TrainClassifier(few, options(arch))))
	}
	for i := range models {
		f.Add(uint(i), uint(0), float32(1e9))
		f.Add(uint(i), uint(3), float32(-2.5))
	}
	f.Fuzz(func(t *testing.T, which, at uint, value float32) {
		if math.IsNaN(float64(value - value)) {
			t.Skip("model files hold finite numbers only")
		}
		file := reread(models[which%uint(len(models))])
		for _, tensor := range file.Tensors {
			tensor.Data[at%uint(len(tensor.Data))] = value
		}
		if p, err := LoadPredictor(file); err == nil && math.IsNaN(surprise(p, &few[0], "")) {
			t.Error("the surprise is not a number")
		}
		if c, err := LoadClassifier(file); err == nil && c.Classify(&few[0]).Class == "" {
			t.Error("no class")
		}
	})
}
