package compose

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"continuo/model"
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

// Drawer returns a function that draws whole fans and waits for them: on the network's device, or failing that on the CPU.
func Drawer(network model.Network, kind model.Kind) func(from model.Stream, fan *Fan) []Path {
	fanner, s := fannerOf(network, kind), network.NewStream(kind)
	return func(from model.Stream, fan *Fan) []Path {
		paths, drawn := make([]Path, fan.Paths), 0
		if fanner != nil {
			fanner.Begin(from, fan)
			drawn = fanner.Wait()
		}
		for i := range paths {
			if i < drawn {
				fanner.Read(i, &paths[i])
			} else {
				s.Fork(from)
				paths[i] = fan.Follow(s, rand.New(rand.NewPCG(fan.Seed, uint64(i))), i)
			}
		}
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

// pathsPerSlice keeps the judging of a fan's paths as short as other slices.
const pathsPerSlice = 128

// breadth pits a fan's best path against the best of the composer's own
// futures, which are drawn meanwhile and so are there if the device fails.
type breadth struct {
	fanner Fanner
	fan    Fan

	judging      bool
	paths, next  int
	winner       int
	winningScore float64
	recital      recital
}

// recital is a stream whose samples are read from a path.
type recital struct {
	model.Stream // follows the path, unless nil
	path         Path
	step         int
}

func (r *recital) Fork(from model.Stream) {
	if r.step = 0; r.Stream != nil {
		r.Stream.Fork(from)
	}
}

func (r *recital) Sample(d *model.Draw) music.Frame {
	d.Cost = r.path.Cost
	return r.path.Frames[r.step]
}

func (r *recital) Imagine(frame music.Frame, next model.Cue) {
	if r.step++; r.Stream != nil {
		r.Stream.Imagine(frame, next)
	}
}

func (r *recital) Score(frame music.Frame) float32 {
	if r.Stream == nil {
		return 0
	}
	return r.Stream.Score(frame)
}

func newBreadth(network model.Network) breadth {
	return breadth{fanner: fannerOf(network, model.Frames)}
}

// spread begins the fan of a bar that has just been planned.
func (c *Composer) spread() {
	b, fan := &c.breadth, &c.breadth.fan
	b.judging = false
	if fan.Steps = min(c.bar.Settle, c.bar.Steps); b.fanner == nil || fan.Steps == 0 {
		return
	}
	c.startFuture()
	fan.Paths, fan.Draw, fan.Seed, fan.Spread = b.fanner.Breadth(), c.draw, c.source.Uint64(), 0.5
	if fan.Held, fan.Entry = c.last.Sounding, 0; c.total.steps == 0 {
		fan.Entry = c.entry()
	}
	for step := range fan.Steps {
		fan.Stir[step], fan.Next[step] = c.stir(step), model.Cue{Style: c.bar.Style, Place: c.bar.Places[step+1]}
	}
	b.fanner.Begin(c.trunk, fan)
}

// finish is a slice of Work once the composer's own futures are drawn.
// The count of slices never depends on the device's speed, so a render is repeatable.
func (c *Composer) finish() (frames []music.Frame, done bool) {
	b := &c.breadth
	switch {
	case b.fanner == nil || b.fan.Steps == 0:
		return c.keepBest(), true
	case !b.judging:
		b.judging, b.paths, b.next, b.winner, b.winningScore = true, b.fanner.Wait(), 0, -1, c.best.score
		return nil, false
	case b.next < b.paths:
		for end := min(b.next+pathsPerSlice, b.paths); b.next < end; b.next++ {
			if score := c.recite(b.next, nil); score > b.winningScore {
				b.winner, b.winningScore = b.next, score
			}
		}
		return nil, false
	}
	// Only now does a stream follow the path, and add the cost of any resting chord.
	if b.winner >= 0 && c.recite(b.winner, c.trial.stream) > c.best.score {
		c.best, c.trial = c.trial, c.best
	}
	return c.keepBest(), true
}

// recite makes a path the trial, and scores it without steering by it.
func (c *Composer) recite(index int, follower model.Stream) float64 {
	r, own := &c.breadth.recital, c.trial.stream
	eagerness, daring, legato := c.eagerness, c.daring, c.legato
	defer func() { c.trial.stream, c.step, c.eagerness, c.daring, c.legato = own, 0, eagerness, daring, legato }()
	c.breadth.fanner.Read(index, &r.path)
	r.Stream, c.trial.stream = follower, r
	for c.startFuture(); c.step < c.bar.Steps; {
		c.drawStep()
	}
	c.judge()
	return c.trial.score
}

// FarthestAhead is the most chords that LookAhead may be asked for.
const FarthestAhead = 8

// Outlook is a progression of roots, each with its commonest chord, and the share of futures that took it.
type Outlook struct {
	Chords []music.Chord
	Share  float64
}

// LookAhead lists the progressions through so many roots that follow some chords, the commonest first.
func LookAhead(network model.Network, chords []music.Keys, cue model.Cue, ahead int, seed uint64) (outlooks []Outlook) {
	s := network.NewStream(model.Changes)
	s.Reset(cue)
	for _, keys := range chords {
		s.Hear(music.Strike(keys), cue)
	}
	// Spare steps, since many stay on their root.
	fan := &Fan{Paths: MostPaths, Steps: 2*ahead + 3, Seed: seed, Draw: model.Draw{Temperature: 0.7, Allowed: music.Span(36, 84)}}
	for step := range fan.Next {
		fan.Next[step] = cue
	}
	type tally struct {
		paths   int
		symbols [FarthestAhead][music.Symbols]int
	}
	tallies, from := map[string]*tally{}, music.Identify(chords[len(chords)-1]).Root
	for _, path := range Drawer(network, model.Changes)(s, fan) {
		roots, symbols := []byte{byte(from)}, []music.Symbol{}
		for _, frame := range path.Frames[:fan.Steps] {
			if symbol := music.SymbolOf(frame.Sounding); len(symbols) < ahead && symbol != music.NoSymbol && byte(symbol.Chord().Root) != roots[len(symbols)] {
				roots, symbols = append(roots, byte(symbol.Chord().Root)), append(symbols, symbol)
			}
		}
		if len(symbols) < ahead {
			continue
		}
		t := cmp.Or(tallies[string(roots)], &tally{})
		tallies[string(roots)], t.paths = t, t.paths+1
		for i, symbol := range symbols {
			t.symbols[i][symbol]++
		}
	}
	for _, roots := range slices.Sorted(maps.Keys(tallies)) {
		outlook := Outlook{Share: float64(tallies[roots].paths) / MostPaths}
		for _, counts := range tallies[roots].symbols[:ahead] {
			outlook.Chords = append(outlook.Chords, music.Symbol(slices.Index(counts[:], slices.Max(counts[:]))).Chord())
		}
		outlooks = append(outlooks, outlook)
	}
	slices.SortStableFunc(outlooks, func(a, b Outlook) int { return cmp.Compare(b.Share, a.Share) })
	return outlooks
}
