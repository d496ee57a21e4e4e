// Package compose continues the player's music a bar at a time. For each bar it
// draws several futures and keeps the one that is likeliest and most in the
// player's manner. The work comes in small slices, so live play never waits for it.
package compose

import (
	"math"
	"math/rand/v2"

	"continuo/model"
	"continuo/model/music"
)

const (
	// LongestBar is the most steps that are planned at once; a longer bar takes several turns.
	LongestBar = 24
	// stepsPerSlice keeps one call of Work near a third of a millisecond.
	stepsPerSlice = 8
)

// Taste is the settings that shape a bar.
type Taste struct {
	Adventure float64
	Limits    music.Limits
	Style     music.Style
}

// Bar asks for some steps.
type Bar struct {
	Taste
	Steps  int
	Places [LongestBar + 1]music.Place // of each step, and of the one after
	// Settle is the step from which the music rests on the tonic; Steps or more if it goes on.
	Settle int
}

// future is one try at a bar.
type future struct {
	stream model.Stream
	frames [LongestBar]music.Frame
	texture
	copied, beats float64
	score         float64
}

// Composer belongs to one goroutine, and does not allocate.
type Composer struct {
	// Futures is how many are drawn for each bar.
	Futures int
	slice   int

	trunk       model.Stream
	best, trial *future
	breadth     breadth
	source      rand.PCG
	draw        model.Draw
	manner      manner
	key         music.Key

	bar         Bar
	voices      int
	tried, step int
	// So far in this answer:
	last          music.Frame
	lastBar       [LongestBar]music.Frame
	total         texture
	copied, beats float64
	// Added to the logit of every note start, of those outside the scale, and of holding a note, to keep to the player's manner.
	eagerness, daring, legato float64
}

// New returns a composer for a network.
func New(network model.Network) *Composer {
	c := &Composer{Futures: 10, slice: stepsPerSlice, trunk: network.NewStream(model.Frames), breadth: newBreadth(network)}
	if _, heavy := network.(model.Heavy); heavy {
		c.Futures, c.slice = 2, 1
	}
	c.best, c.trial = &future{stream: network.NewStream(model.Frames)}, &future{stream: network.NewStream(model.Frames)}
	c.draw.Random = rand.New(&c.source)
	return c
}

// Begin starts an answer where a stream of the prompt stands.
func (c *Composer) Begin(from model.Stream, prompt *Prompt, key music.Key, seed, take uint64) {
	c.trunk.Fork(from)
	c.manner.study(prompt, key)
	c.source.Seed(seed, take)
	c.key, c.last, c.total, c.copied, c.beats, c.eagerness, c.daring = key, music.Frame{}, texture{}, 0, 0, 0, -0.5
	c.lastBar, c.legato = [LongestBar]music.Frame{}, 0
}

// Skip passes over a step between the prompt and the answer.
func (c *Composer) Skip(frame music.Frame, next model.Cue) { c.trunk.Imagine(frame, next) }

// Plan asks for the next bar. Call Work until it is done.
func (c *Composer) Plan(bar Bar) {
	c.bar, c.tried, c.step = bar, 0, 0
	c.draw.Temperature = float32(0.65 + 0.45*bar.Adventure)
	if c.voices = c.manner.voices; bar.Limits.Full(c.voices) {
		c.voices = bar.Limits.Voices
	}
	// The player's register if the limits leave enough of it, and else as much again from the nearer limit.
	span := c.manner.span
	width := span.Highest() - span.Lowest()
	low := max(min(span.Lowest(), bar.Limits.High-min(width, 19)), bar.Limits.Low)
	c.draw.Allowed = music.Span(low, max(span.Highest(), low+min(width, 19))).And(bar.Limits.Keys()).And(music.Piano)
	c.spread()
}

// Work does one slice, and returns the bar once it is chosen. The composer keeps the frames.
func (c *Composer) Work() (frames []music.Frame, done bool) {
	if c.breadth.judging {
		return c.finish()
	}
	for range c.slice {
		if c.step == 0 {
			c.startFuture()
		}
		if c.drawStep(); c.step < c.bar.Steps {
			continue
		}
		c.judge()
		if c.tried == 0 || c.trial.score > c.best.score {
			c.best, c.trial = c.trial, c.best
		}
		// Draw on while the best is a poor one, within reason.
		if c.tried, c.step = c.tried+1, 0; c.tried >= c.Futures && (c.best.score > poor || c.tried >= 2*c.Futures) {
			return c.finish()
		}
	}
	return nil, false
}

func (c *Composer) startFuture() {
	f := c.trial
	f.stream.Fork(c.trunk)
	f.frames = [LongestBar]music.Frame{}
	f.texture, f.copied, f.beats, c.draw.Cost = texture{lastTop: c.total.lastTop}, 0, 0, 0
	c.draw.Onset, c.draw.Hold = [128]float32{}, float32(c.legato)
	if !c.bar.Limits.InKey {
		for p := range c.draw.Allowed.Minus(c.manner.scale.Keys()).All() {
			c.draw.Onset[p] = float32(c.daring)
		}
	}
}

func (c *Composer) drawStep() {
	f, last := c.trial, c.last
	if c.step > 0 {
		last = f.frames[c.step-1]
	}
	var frame music.Frame
	switch {
	case c.step < c.bar.Settle:
		c.draw.Stir = c.stir(c.step)
		frame = f.stream.Sample(&c.draw)
		// An answer enters on its first step, and with a whole chord if the player's were.
		for tries := 0; c.total.steps+f.steps == 0 && frame.Sounding.Count() < c.entry() && tries < 8; tries++ {
			c.draw.Stir, c.draw.Cost = c.draw.Stir+0.5, 0
			frame = f.stream.Sample(&c.draw)
		}
	case c.step == c.bar.Settle:
		frame = music.Strike(c.restingChord())
		c.draw.Cost += 0.5 * f.stream.Score(frame) // so that a bar that leads to it wins
	default:
		frame.Sounding = last.Sounding
	}
	frame = thinned(frame, c.voices, last.Sounding)
	frame.Struck = frame.Struck.Or(frame.Sounding.Minus(last.Sounding))
	f.frames[c.step] = frame
	f.add(frame)
	c.step++
	f.stream.Imagine(frame, model.Cue{Style: c.bar.Style, Place: c.bar.Places[c.step]})
	if c.step%music.StepsPerBeat == 0 {
		if f.beats++; c.manner.played(BeatHash(f.frames[c.step-music.StepsPerBeat : c.step])) {
			f.copied++
		}
	}
}

// thinned drops inner voices from a frame with too many: doubled ones first, and old ones before new.
// A cap on the draw itself would lose the bass, which is chosen last.
func thinned(frame music.Frame, voices int, last music.Keys) music.Frame {
	for frame.Sounding.Count() > voices {
		keys, worst, least := frame.Sounding, music.Pitch(0), math.MaxInt
		for p := range keys.All() {
			worth := 0
			switch {
			case voices == 1:
				worth = -int(max(p-last.Highest(), last.Highest()-p))
			case p == keys.Lowest() || p == keys.Highest():
				worth = 1000
			case !keys.Without(p).Classes().Has(p.Class()):
				worth = 200
			}
			if frame.Struck.Has(p) {
				worth += 150
			}
			if worth < least {
				worst, least = p, worth
			}
		}
		frame = frame.Only(keys.Without(worst))
	}
	return frame
}

func (c *Composer) stir(step int) float32 {
	return float32(c.eagerness) + float32(1.2-c.bar.Adventure)*c.manner.rhythm[weightOf(c.bar.Places[step])]
}

func (c *Composer) entry() int { return min(max(int(c.manner.thickness), 1), c.voices) }

// restingChord leads the voices to the tonic chord, with the root at the bottom, or a line to the tonic itself.
func (c *Composer) restingChord() (keys music.Keys) {
	tonic, like := c.tonic(), c.manner.fullest
	for _, frame := range c.trial.frames[:c.step] {
		if frame.Sounding.Count() >= min(c.manner.fullest.Count(), 3) {
			like = frame.Sounding
		}
	}
	add := func(p music.Pitch) {
		if p = p.Within(c.draw.Allowed.Lowest(), c.draw.Allowed.Highest()); c.draw.Allowed.Has(p) && keys.Count() < c.voices {
			keys = keys.With(p)
		}
	}
	add(tonic.Root.Nearest(like.Lowest()))
	bass := keys.Lowest()
	for p := range like.Without(like.Lowest()).All() {
		missing := tonic.Tones() &^ keys.Classes()
		if missing == 0 || p < 50 {
			missing = tonic.Tones()
		}
		if p < 50 {
			missing = music.Fifth.Tones().Up(int(tonic.Root)) // a low third is muddy
		}
		if p = missing.Snap(p); p < bass {
			p += 12
		}
		add(p)
	}
	return keys
}

// tonic is the key's chord, or the nearer tonic of the prompt's own scale where the two disagree.
func (c *Composer) tonic() music.Chord {
	chord := c.bar.Limits.KeyOr(c.key).Chord()
	for fifths := 0; !c.bar.Limits.InKey && chord.Tones()&^c.manner.scale != 0 && fifths < 12; fifths++ {
		if major := (music.Key{Tonic: music.Class(fifths)}); major.Scale() == c.manner.scale {
			return major.Chord()
		}
	}
	return chord
}

// poor is a score under which a bar is audibly wrong: silent, frantic or stuck.
const poor = -4

// judge scores the trial, and steers the next by how it missed.
func (c *Composer) judge() {
	f, m := c.trial, &c.manner
	free := float64(min(c.bar.Settle, c.bar.Steps))
	owed := m.density*c.total.steps - c.total.starts
	wanted := max(m.density*float64(c.bar.Steps)+min(max(0.5*owed, -0.3*m.density*free), 0.5*m.density*free), 0)
	excess := math.Log((f.starts + 2) / (wanted + 2))
	c.eagerness = min(max(c.eagerness-0.5*excess, -3), 3)

	thinness := math.Log((min(m.fullness, float64(c.voices)) + 0.2) / (f.sounding/f.steps + 0.2))
	c.legato = min(max(c.legato+0.3*thinness, -0.7), 0.7)

	starts := c.total.starts + f.starts
	// Music that has left its scale goes on to leave it more; music that has not stays in it, unless adventure is high.
	outside := m.outside + 0.4*c.bar.Adventure*math.Sqrt(m.outside) + 0.08*(c.bar.Adventure-0.5)
	strays := starts - c.total.within(m.scale) - f.within(m.scale) - max(outside, 0)*starts
	if c.bar.Limits.InKey {
		strays = 0
	}
	c.daring = min(max(c.daring-0.15*min(max(strays, -1), 1), -2), 0.5)

	const mostCopied = 0.22
	f.score = -4*max(math.Abs(excess)-0.1, 0) - 2*max(math.Abs(thinness)-0.1, 0) -
		4*math.Abs(strays)/(wanted+4) -
		1.2*max(c.copied+f.copied-mostCopied*(c.beats+f.beats)-0.5, 0) -
		(1-0.9*c.bar.Adventure)*float64(c.draw.Cost)/(max(f.starts, wanted)+2)
	if f.starts > 0 {
		f.score -= 2*math.Abs(math.Log(f.starts/f.onsets/min(m.thickness, float64(c.voices)))) +
			max(math.Abs(f.bottom/f.filled-m.bottom)-3, 0)/4 + max(math.Abs(f.top/f.filled-m.top)-3, 0)/4 +
			1.5*max(math.Log((m.leap+0.5)/(f.leaps/f.onsets+0.5))-0.2, 0)
	} else if wanted >= m.thickness/2 {
		f.score += poor
	}
	if c.total.steps > 0 { // a likelihood is highest where nothing happens
		f.score -= 6 * max(0.8*m.motion-restlessness(c.lastBar[:], f.frames[:]), 0)
	}
}

func (c *Composer) keepBest() []music.Frame {
	f := c.best
	c.trunk.Fork(f.stream)
	frames := f.frames[:c.bar.Steps]
	for _, frame := range frames {
		c.total.add(frame)
	}
	c.last, c.lastBar, c.copied, c.beats = frames[len(frames)-1], f.frames, c.copied+f.copied, c.beats+f.beats
	return frames
}
