//go:build gpu

package gpu

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/recall"
	"continuo/model/saved"
	"continuo/model/thesis"
)

// ErrUnsupported is Place's answer to a network that has no kernels.
var ErrUnsupported = errors.New("only lanes and thesis models run on a GPU")

// Place returns the network on the device. With everything set, all that can
// run there does; otherwise single steps stay on the CPU unless the device proves faster.
func (d *Device) Place(cpu saved.Network, everything bool) (saved.Network, error) {
	switch cpu := cpu.(type) {
	case *lanes.Network:
		n := d.newLanes(cpu)
		if n.breadth = n.widestFan(); everything {
			n.breadth = max(n.breadth, narrowestFan)
		}
		n.steps = everything || faster(n, cpu)
		return n, d.Err()
	case *thesis.Network:
		n := d.newThesis(cpu)
		n.steps = everything || faster(n, cpu)
		return n, d.Err()
	}
	return nil, ErrUnsupported
}

func someFrame(step int) music.Frame {
	return music.Strike(music.KeysOf(48, 60, 64, 67).Up(step * 5 % 12))
}

// faster reports whether a network's step is clearly the shorter, after a rest as in live play.
func faster(network, other model.Network) bool {
	median := func(n model.Network) time.Duration {
		var times [7]time.Duration
		s, draw := n.NewStream(model.Frames), &model.Draw{Random: rand.New(rand.NewPCG(0, 0)), Temperature: 1, Allowed: music.Piano}
		for i := range times {
			time.Sleep(10 * time.Millisecond)
			began := time.Now()
			s.Hear(someFrame(i), model.Cue{})
			s.Sample(draw)
			times[i] = time.Since(began)
		}
		slices.Sort(times[:])
		return times[len(times)/2]
	}
	return median(network) < median(other)*3/4
}

const (
	narrowestFan = compose.MostPaths / 64
	// fanBudget is under the 20 slices, a millisecond apart, in which a composer draws its own futures of a bar.
	fanBudget = 15 * time.Millisecond
)

// widestFan returns how many paths of a bar the device draws within the budget, with recall full, or 0 if too few.
func (n *lanesNetwork) widestFan() (paths int) {
	s, fanner := n.Network.NewStream(model.Frames).(*lanes.Stream), n.NewFanner(model.Frames)
	for step := range recall.Capacity {
		s.Note(someFrame(step), model.Cue{}, true)
	}
	s.CatchUp()
	fan := &compose.Fan{Paths: narrowestFan, Steps: 16, Draw: model.Draw{Temperature: 1, Allowed: music.Span(36, 84)}}
	for misses := 0; fan.Paths <= compose.MostPaths && misses < 2; { // one may be the card waking
		began := time.Now()
		if fanner.Begin(s, fan); fanner.Wait() > 0 && time.Since(began) < fanBudget {
			paths, fan.Paths, misses = fan.Paths, 4*fan.Paths, 0
		} else {
			misses++
		}
	}
	return paths
}
