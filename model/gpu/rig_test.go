//go:build gpu

package gpu

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"continuo/daemon/demo"
	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/testkit"
	"continuo/model/thesis"
	"continuo/ports/midifile"
)

// These tests run alike on a real device and on testdata/standin. Only the stand-in can be made to fail.

const tolerance = 1e-4

var musicFile = flag.String("music", filepath.Join(testkit.Root(), "../shared/data/performances/Schumann-Arabeske-Min09M.mid"),
	"a MIDI file to compare on; without one, the demo phrase is played in many keys")

func standIn(name string, function any) bool {
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err == nil
}

func onStandIn() bool { return standIn("standinAllocations", new(func() int)) }

// failAfter makes the driver fail, or hang, after so many more calls.
func failAfter(t *testing.T, calls int, hang bool) {
	var fail func(int, bool)
	if !standIn("standinFail", &fail) {
		t.Skip("a real device cannot be made to fail")
	}
	fail(calls, hang)
	t.Cleanup(func() { fail(-1, false) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns a device that must work to the end of the test, since the CPU agrees with itself.
func open(t *testing.T) *Device {
	d := must(Open())
	d.Patience = time.Minute // for compute-sanitizer
	t.Cleanup(func() {
		if err := d.Err(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// sized returns the second size under -short, which is for sanitizers.
func sized(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// someMusic returns at least so many frames.
func someMusic(t *testing.T, count int) (frames []music.Frame) {
	notes, pedal := demo.Phrase(), []music.PedalChange(nil)
	if _, err := os.Stat(*musicFile); err == nil {
		piece := must(midifile.ReadFile(*musicFile)).Piece("")
		notes, pedal = piece.Notes, piece.Pedal
	} else {
		t.Log("no -music file: using the demo phrase")
	}
	for round := 0; len(frames) < count; round++ {
		for _, frame := range ear.Frames(notes, pedal) {
			frames = append(frames, frame.Up(round*5%12))
		}
	}
	return frames[:count]
}

func cueAt(step int) model.Cue {
	place := []music.Place{music.CommonTime.Place(music.Step(step)), music.Metre{Count: 6, Unit: 8}.Place(music.Step(step)), {}}[step/23%3]
	return model.Cue{Style: music.Style(step / 7 % len(music.StyleNames)), Place: place}
}

func builtIn() *saved.Model { return must(saved.Open(saved.Default)) }

// randomThesis has weights large enough to move every gate, and norms measured on the music.
func randomThesis(shape thesis.Shape, frames []music.Frame) *thesis.Network {
	n, random := thesis.New(shape), rand.New(rand.NewPCG(1, 2))
	n.Weights().Randomise(random)
	n.Weights().Each(func(name string, _ int, values []float32) {
		for i := range values {
			switch {
			case strings.HasSuffix(name, "gain") || strings.HasSuffix(name, "shift"):
				values[i] = 0.6 * (random.Float32() - 0.5)
			case name == "keys.weight":
				values[i] *= 30
			case strings.HasPrefix(name, "lstm"):
				values[i] *= 2
			}
		}
	})
	example := &model.Example{}
	for _, frame := range frames[:min(len(frames), 100)] {
		example.Steps = append(example.Steps, model.ExampleStep{Heard: frame})
	}
	n.Settle(func(*rand.Rand) *model.Example { return example })
	return n
}

// dice is the kernels' generator, so that the CPU can make the same draws.
type dice uint64

func (d *dice) Uint64() uint64 {
	*d += 0x9E3779B97F4A7C15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

func diceFrom(seed uint64) *rand.Rand { return rand.New(new(dice(seed))) }

// steering goes through every way to steer a draw.
func steering(step int, next music.Frame) model.Draw {
	d := model.Draw{Temperature: 1, Allowed: music.Piano, Chances: new(model.Chances)}
	switch step % 5 {
	case 1:
		d.Temperature, d.Stir, d.Hold, d.Allowed = 0.7, 2, -1, music.Span(40, 80).Without(61)
		d.Onset[64], d.Onset[67] = 4, -4
	case 2:
		d.Given, d.Decided, d.Allowed = next, music.Span(64, 127), music.Span(30, 70)
	case 3:
		d.Stir = 3
	}
	return d
}

// errorsOf keeps the largest difference in each quantity, and checks them when the test ends.
func errorsOf(t *testing.T) func(what string, a, b []float32) {
	worst := map[string]float64{}
	t.Cleanup(func() {
		for what, difference := range worst {
			if t.Logf("%s: %.1e", what, difference); !(difference <= tolerance) {
				t.Errorf("%s differs from the CPU's by %g", what, difference)
			}
		}
	})
	return func(what string, a, b []float32) {
		for i := range a {
			worst[what] = max(worst[what], math.Abs(float64(a[i]-b[i])))
		}
	}
}

// relative makes a pair of losses comparable with the tolerance.
func relative(a, b float32) ([]float32, []float32) {
	return []float32{a / max(b, 1)}, []float32{b / max(b, 1)}
}

// tally allows for the rare toss that falls within rounding of its chance.
type tally struct{ same, all int }

func (c *tally) count(same bool) bool {
	if c.all++; same {
		c.same++
	}
	return same
}

func (c *tally) check(t *testing.T, what string) {
	if t.Logf("%s: %d of %d the same", what, c.same, c.all); c.all == 0 || c.all-c.same > (c.all+99)/100 {
		t.Errorf("%s: only %d of %d are the CPU's", what, c.same, c.all)
	}
}
