// Package bench times the model and the engine on this machine, on music that it makes itself.
package bench

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/daemon/engine"
	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/ear"
	"continuo/model/kernel"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/recall"
	"continuo/model/saved"
	"continuo/model/train"
)

// Timing is the spread of one operation's time.
type Timing struct {
	P50         float64 `json:"p50_us"`
	P99         float64 `json:"p99_us"`
	Allocations float64 `json:"allocations"`
}

// Figures is what Run measures.
type Figures struct {
	SIMD  string `json:"simd"`
	Cores int    `json:"cores"`
	// Network is embed, LSTM and head for one known frame, with no extras and with recall's votes ready-made.
	Network Timing `json:"network"`
	// Step is hearing a frame with recall full, and sampling the next.
	Step        Timing  `json:"step"`
	Reharmonise Timing  `json:"reharmonise"` // a live chord, from its notes to theirs
	Suggest     Timing  `json:"suggest"`     // hearing a chord, then naming and voicing three more
	Train       float64 `json:"train_frames_per_s"`
}

// Run takes about five seconds.
func Run(m *saved.Model, seed uint64) (f Figures, err error) {
	f.SIMD, f.Cores = kernel.Name(), runtime.GOMAXPROCS(0)
	random := rand.New(rand.NewPCG(seed, 0))
	frames := piece(random)
	bare := lanes.New(false)
	bare.Weights().Randomise(random)

	stream := warmed(bare, frames).(*lanes.Stream)
	f.Network = measure(func(i int) { stream.Hear(frames[i%len(frames)], model.Cue{}); stream.Score(frames[0]) },
		func(i int) { stream.Rerun(frames[(i+1)%len(frames)]) })

	live, draw := warmed(m.Network, frames), &model.Draw{Random: random, Temperature: 1, Allowed: music.Piano}
	f.Step = measure(nil, func(i int) {
		live.Hear(frames[i%len(frames)], model.Cue{Place: music.CommonTime.Place(music.Step(i + 1))})
		live.Sample(draw)
	})

	mind, settings := engine.NewMind(m), configs.Defaults()
	chord := func(i int) music.Keys {
		return music.RootPosition(music.Class(i*i%7*7%12), []music.Quality{music.Major, music.Minor, music.Dominant7}[i%3]).Voicing()
	}
	settings.Mode, settings.Amount = configs.Reharmonise, 1
	e := engine.New(mind, settings, engine.Discard{})
	e.Quiet = true
	at := func(i int) time.Duration { return time.Duration(i) * 250 * time.Millisecond }
	f.Reharmonise = measure(func(i int) { e.Advance(at(i)) }, func(i int) { e.Hold(at(i), chord(i)) })

	settings.Mode = configs.Suggest
	e = engine.New(mind, settings, engine.Discard{})
	f.Suggest = measure(func(i int) { e.Advance(at(i)) }, func(i int) { e.Hold(at(i), chord(i)) })

	f.Train, err = trainingSpeed(bare, frames)
	return f, err
}

// piece is the demo phrase in many keys, so that recall has both repeats and news.
func piece(random *rand.Rand) (frames []music.Frame) {
	phrase := ear.Frames(demo.Phrase(), nil)
	for len(frames) < 2*recall.Capacity {
		semitones := random.IntN(13) - 6
		for _, frame := range phrase {
			frames = append(frames, frame.Up(semitones))
		}
	}
	return frames
}

func warmed(network model.Network, frames []music.Frame) model.Stream {
	stream, began := network.NewStream(model.Frames), time.Now()
	for _, frame := range frames[len(frames)-recall.Capacity-1:] {
		if time.Since(began) > 2*time.Second {
			break // only a network without recall is this slow
		}
		stream.Hear(frame, model.Cue{})
	}
	return stream
}

// measure times an operation for half a second. before, if any, runs untimed.
func measure(before, operation func(int)) Timing {
	times := make([]time.Duration, 0, 1<<14)
	var start, end runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&start)
	for began := time.Now(); len(times) < cap(times) && (len(times) < 100 || time.Since(began) < 500*time.Millisecond); {
		if before != nil {
			before(len(times))
		}
		at := time.Now()
		operation(len(times))
		times = append(times, time.Since(at))
	}
	runtime.ReadMemStats(&end)
	slices.Sort(times)
	return Timing{micros(times, 50), micros(times, 99), float64((end.Mallocs - start.Mallocs) / uint64(len(times)))}
}

func micros(sorted []time.Duration, percentile int) float64 {
	return float64(sorted[len(sorted)*percentile/100]) / 1e3
}

func trainingSpeed(network *lanes.Network, frames []music.Frame) (float64, error) {
	roll := make([]music.Keys, 8*train.Default.Length)
	for i := range roll {
		roll[i] = frames[i].Sounding
	}
	trainer, err := train.New(network, dataset.FromRolls([][]music.Keys{roll}, nil, 6), train.Default)
	for began := time.Now(); err == nil && time.Since(began) < 2500*time.Millisecond; {
		err = trainer.Advance()
	}
	if err != nil {
		return 0, err
	}
	return trainer.FramesPerS, nil
}
