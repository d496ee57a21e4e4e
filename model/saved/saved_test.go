package saved

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/lanes"
	"continuo/model/modelfile"
	"continuo/model/music"
	"continuo/model/space"
	"continuo/model/thesis"
	"continuo/model/words"
)

var progression = []music.Keys{music.KeysOf(48, 64, 67), music.KeysOf(53, 65, 69), music.KeysOf(53, 65, 69), {}, music.KeysOf(21, 62, 108)}

// untrained has a small model of every architecture.
var untrained = sync.OnceValue(func() map[string]*Model {
	data, models := dataset.FromRolls([][]music.Keys{progression}, nil, 1), map[string]*Model{}
	add := func(network interface {
		Network
		model.Trainable
	}, settle func(func(*rand.Rand) *model.Example),
	) {
		network.Weights().Randomise(rand.New(rand.NewPCG(1, 1)))
		settle(data.Draw)
		m := &Model{network, space.Collect(data.Draw, 2)}
		models[m.Arch()] = m
	}
	add(lanes.New(true), func(func(*rand.Rand) *model.Example) {})
	for _, simple := range []bool{false, true} {
		n := thesis.New(thesis.Shape{Simple: simple, Width: thesis.MinWidth})
		add(n, n.Settle)
	}
	for _, method := range []string{words.SkipGram, words.CBOW, words.GloVe} {
		n := words.New(method, data.Draw, data.Steps)
		n.Context = 3
		add(n, n.Settle)
	}
	return models
})

func forEachArchitecture(t *testing.T, test func(*testing.T, *Model)) {
	for _, arch := range Architectures {
		t.Run(arch, func(t *testing.T) { test(t, untrained()[arch]) })
	}
}

func scores(s model.Stream) (each []float32) {
	dataset.Roll(progression, 0).Play(s, func(step *model.ExampleStep) { each = append(each, s.Score(step.Target)) })
	return each
}

func TestAModelComesBackAsItWasWritten(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, m *Model) {
		path := filepath.Join(t.TempDir(), "model.safetensors")
		if err := m.Write(path); err != nil {
			t.Fatal(err)
		}
		back, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(scores(back.Network.NewStream(model.Frames)), scores(m.Network.NewStream(model.Frames))) || !slices.Equal(back.Vocabulary, m.Vocabulary) ||
			back.Network.NewEmbedder().Embed(progression[0].Up(7)) != m.Network.NewEmbedder().Embed(progression[0].Up(7)) {
			t.Error("it changed")
		}
	})
}

func TestEveryArchitectureKeepsTheLiveContract(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, m *Model) {
		for _, kind := range []model.Kind{model.Frames, model.Changes} {
			s, fork, embedder := m.Network.NewStream(kind), m.Network.NewStream(kind), m.Network.NewEmbedder()
			scores(s)
			next, want := music.Strike(progression[0]), s.Score(music.Strike(progression[0]))
			if fork.Fork(s); fork.Score(next) != want {
				t.Error("a fork predicts otherwise than its parent")
			}
			if fork.Imagine(next, model.Cue{}); s.Score(next) != want {
				t.Error("a fork changed its parent")
			}
			given := music.KeysOf(84)
			draw := &model.Draw{Random: rand.New(rand.NewPCG(1, 1)), Temperature: 3, Allowed: music.Span(48, 72), Given: music.Strike(given), Decided: given}
			var names float32
			if allocations := testing.AllocsPerRun(5, func() {
				s.Hear(music.Strike(music.KeysOf(0, 127, music.Pitch(draw.Random.IntN(128)))), model.Cue{})
				fork.Fork(s)
				if keys := fork.Sample(draw).Sounding; keys.Minus(draw.Allowed) != given {
					t.Errorf("it drew %v", keys)
				}
				embedder.Embed(music.KeysOf(0, 60, 127))
				names = s.Score(next) * 0
				for _, chance := range s.Names() {
					names += chance
				}
			}); allocations > 0 || !(math.Abs(float64(names)-1) < 1e-3) {
				t.Errorf("a step allocates %v times, and the names' chances sum to %v", allocations, names)
			}
		}
	})
}

func TestDamagedModelsAreRefused(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, m *Model) {
		names := slices.Sorted(maps.Keys(m.file().Tensors))
		for _, name := range append(names[len(names)-3:], names[0]) {
			missing, misshapen := m.file(), m.file()
			delete(missing.Tensors, name)
			misshapen.Tensors[name] = modelfile.Tensor{Shape: []int{1, 1, 1}, Data: []float32{1}}
			for _, file := range []*modelfile.File{missing, misshapen} {
				if _, err := FromFile(file); err == nil {
					t.Errorf("it loaded with %s damaged", name)
				}
			}
		}
		for _, size := range []string{"width", "context"} {
			for _, value := range []string{"", "-1", "99999999999"} {
				if file := m.file(); file.Meta[size] != "" {
					file.Meta[size] = value
					if _, err := FromFile(file); err == nil {
						t.Errorf("it loaded with a %s of %q", size, value)
					}
				}
			}
		}
	})
}

func TestErrorsNameTheFile(t *testing.T) {
	foreign, err := (&modelfile.File{Arch: "checkpoint"}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"empty": {}, "text": []byte("not a model at all"), "cut": builtIn[:len(builtIn)/2], "foreign": foreign} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	if m, err := Open("Default"); err != nil || m.Arch() != lanes.Arch {
		t.Errorf("the built-in model: %v", err)
	}
}
