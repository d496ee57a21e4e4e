package compose

import (
	"math/rand/v2"

	"continuo/model"
	"continuo/model/cores"
	"continuo/model/music"
)

// The limits of a Fan.
const (
	MostPaths   = 1024
	LongestPath = 32
)

// Fan asks for many futures of one stream.
type Fan struct {
	Paths, Steps int
	// Draw steers every step, but for its Stir. Its Random, Chances and Cost are not used.
	Draw model.Draw
	Seed uint64
	// Stir is each step's. Spread is how much more, or less, the outermost paths get.
	Stir   [LongestPath]float32
	Spread float32
	// Next is the cue that follows each step.
	Next [LongestPath]model.Cue
	// The first step strikes every key but those Held, and is drawn again, more stirred, while it has under Entry keys.
	Held  music.Keys
	Entry int
}

// Path is one future, and its negative log-likelihood.
type Path struct {
	Frames [LongestPath]music.Frame
	Cost   float32
}

// Follow draws one of the fan's paths a step at a time, as a Fanner would, and leaves the stream near its end.
func (f *Fan) Follow(s model.Stream, random *rand.Rand, index int) (path Path) {
	d := f.Draw
	d.Random, d.Chances = random, nil
	for step := range f.Steps {
		frame := &path.Frames[step]
		for tries := 0; tries == 0 || step == 0 && frame.Sounding.Count() < f.Entry && tries <= 8; tries++ {
			d.Stir, d.Cost = f.Stir[step]+f.Spread*float32(index%9-4)/4+0.5*float32(tries), 0
			*frame = s.Sample(&d)
		}
		if path.Cost += d.Cost; step == 0 {
			frame.Struck = frame.Struck.Or(frame.Sounding.Minus(f.Held))
		}
		if step+1 < f.Steps {
			s.Imagine(*frame, f.Next[step])
		}
	}
	return path
}

// Drawer returns a function that draws whole fans and waits for them: on the network's device, or failing that on all cores.
func Drawer(network model.Network, kind model.Kind) func(from model.Stream, fan *Fan) []Path {
	fanner, streams := fannerOf(network, kind), make([]model.Stream, cores.Workers(MostPaths))
	return func(from model.Stream, fan *Fan) []Path {
		paths := make([]Path, fan.Paths)
		if fanner != nil {
			if fanner.Begin(from, fan); fanner.Wait() > 0 {
				for i := range paths {
					fanner.Read(i, &paths[i])
				}
				return paths
			}
		}
		cores.Each(len(paths), func(worker, i int) {
			if streams[worker] == nil {
				streams[worker] = network.NewStream(kind)
			}
			streams[worker].Fork(from)
			paths[i] = fan.Follow(streams[worker], rand.New(rand.NewPCG(fan.Seed, uint64(i))), i)
		})
		return paths
	}
}

// Fanner draws all the paths of a Fan at once, in the background. It belongs to one goroutine, and does not allocate.
type Fanner interface {
	// Breadth is how many paths of a bar it draws in the time that a Composer's own search takes.
	Breadth() int
	// Begin gives up any earlier fan. The stream may go on at once.
	Begin(from model.Stream, fan *Fan)
	// Wait returns how many paths there are to Read: none if the device has failed.
	Wait() int
	Read(index int, into *Path)
}

// Broad is a network that may have a Fanner.
type Broad interface {
	// NewFanner returns nil if there is none.
	NewFanner(model.Kind) Fanner
}

func fannerOf(network model.Network, kind model.Kind) Fanner {
	if broad, ok := network.(Broad); ok {
		return broad.NewFanner(kind)
	}
	return nil
}
