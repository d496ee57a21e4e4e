package compose

import (
	"continuo/model"
	"continuo/model/music"
)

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
