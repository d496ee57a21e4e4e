package melody

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"continuo/model/kernel"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// odd is a motif that no style would predict.
var odd = []music.Pitch{60, 66, 61, 70, 63, 59, 68, 62}

func hear(l *Listener, line []music.Pitch, up music.Pitch) (meanBits float32) {
	for _, p := range line {
		meanBits += l.Hear(p+up) / float32(len(line))
	}
	return meanBits
}

func TestAnyPlayingGivesADistribution(t *testing.T) {
	l, random := Builtin().NewListener(), rand.New(rand.NewPCG(1, 0))
	for i := range 3 * memorySize {
		sum := 0.0
		for p, chance := range l.Next() {
			if !(chance > 0) {
				t.Fatalf("note %d: pitch %d has chance %v", i, p, chance)
			}
			sum += float64(chance)
		}
		if math.Abs(sum-1) > 1e-4 {
			t.Fatalf("note %d: chances sum to %v", i, sum)
		}
		p := music.Pitch(random.IntN(160) - 16)
		if i > 2*memorySize {
			p = 127 // one key, hammered
		}
		if bits := l.Hear(p); !(bits >= -1e-4 && bits < 24) {
			t.Fatalf("note %d: %v bits", i, bits)
		}
	}
}

func TestBuiltinExpectsAScaleToGoOn(t *testing.T) {
	l := Builtin().NewListener()
	hear(l, []music.Pitch{60, 62, 64, 65, 67, 69, 71}, 0)
	if next := l.Next(); next[72] < 0.25 || next[78] > 0.01 {
		t.Errorf("the octave has chance %v, and the tritone above it %v", next[72], next[78])
	}
}

func TestBuiltinRecallsAMotifInAnyKeyAfterLongPlay(t *testing.T) {
	l := Builtin().NewListener()
	hear(l, slices.Repeat([]music.Pitch{60, 62, 64, 62}, memorySize/2), 0)
	first, second := hear(l, odd, 0), hear(l, odd, 0)
	hear(l, odd[:4], 5)
	if moved := hear(l, odd[4:], 5); second > first/2 || moved > first/2 {
		t.Errorf("bits a note: %v at first, %v repeated, %v transposed", first, second, moved)
	}
}

func TestBuiltinIsTheSameInEveryKey(t *testing.T) {
	line := []music.Pitch{60, 62, 64, 65, 67, 64, 60, 59, 60, 67, 69, 67}
	var bits [2]float32
	for i, up := range []music.Pitch{0, -23} {
		l := Builtin().NewListener()
		l.Hear(line[0] + up)
		bits[i] = hear(l, line[1:], up)
	}
	if math.Abs(float64(bits[0]-bits[1])) > 0.01 {
		t.Errorf("bits a note: %v", bits)
	}
}

func TestImaginedNotesAreFollowedButNotRemembered(t *testing.T) {
	l := Builtin().NewListener()
	hear(l, odd, 0)
	for _, p := range odd[:5] {
		l.Imagine(p)
	}
	if next := l.Next(); slices.Max(next[:]) != next[odd[5]] {
		t.Error("an imagined opening does not recall the player's motif")
	}
	if l.history.memory.count != len(odd) {
		t.Error("imagined notes were stored")
	}
	if l.Reset(); *l.Next() != *Builtin().NewListener().Next() {
		t.Error("Reset left something behind")
	}
}

func TestListenerNeverAllocates(t *testing.T) {
	withLibrary := &Model{library: newLibrary([]Line{{"odd", odd}})}
	withLibrary.network = newNetwork(kernel.Floats(networkSize(withLibrary.origins())))
	for _, m := range []*Model{Builtin(), withLibrary} {
		l := m.NewListener()
		if allocations := testing.AllocsPerRun(1, func() {
			for i := range music.Pitch(memorySize + 100) {
				l.Hear(i * 37 % 128)
			}
			l.Imagine(60)
			l.Next()
			l.Reset()
		}); allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	n := newNetwork(kernel.Floats(networkSize(0)))
	n.randomise(rand.New(rand.NewPCG(1, 0)))
	listener := (&Model{network: n}).NewListener()
	hear(listener, odd, 0)
	listener.Next()
	q, l := &listener.asker.question, newLearner(n)
	const right, step = 7, 1.0 / 4096
	l.learn(q, right)
	loss := func() float64 { return -math.Log(float64(n.answer(&l.state, q)[right])) }
	var gap, size float64
	for i := 0; i < len(n.all); i += 29 {
		was := n.all[i]
		n.all[i] = was + step
		above := loss()
		n.all[i] = was - step
		want := (above - loss()) / (2 * step)
		n.all[i] = was
		gap, size = gap+math.Pow(float64(l.gradient.all[i])-want, 2), size+want*want
	}
	if relative := math.Sqrt(gap / size); !(relative < 0.03) {
		t.Errorf("relative error %v", relative)
	}
}

func BenchmarkLoadBuiltin(b *testing.B) {
	for b.Loop() {
		file, err := modelfile.Decode(builtinFile)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := Load(file); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkHearAndNext plays with a full memory: within an octave, and over the
// whole keyboard, which gives the most candidates.
func BenchmarkHearAndNext(b *testing.B) {
	for name, span := range map[string]int{"octave": 12, "keyboard": 88} {
		b.Run(name, func(b *testing.B) {
			l, random := Builtin().NewListener(), rand.New(rand.NewPCG(1, 0))
			play := func() { l.Hear(music.Pitch(64 - span/2 + random.IntN(span))); l.Next() }
			for range memorySize {
				play()
			}
			for b.Loop() {
				play()
			}
		})
	}
}
