// Package feedback notices when Continuo's output is routed back to its input, and breaks the loop.
//
// By looking alone, a loop cannot be told from a sequencer that repeats a note.
// So echoes only raise a suspicion, and a probe settles it: one controller
// message that means nothing to a synth. A route that drops controllers is
// convicted on far more echoes than music ever gives.
package feedback

import (
	"time"

	"continuo/model/music"
)

// Advice tells the user what was found and how to fix it.
const Advice = "Continuo's output is coming back into its input, so the echo is being ignored. " +
	"In the DAW, set the input of the track that sends to Continuo to your keyboard alone, not to all inputs; " +
	"or disconnect whatever joins Continuo's output to its input"

// ProbeController is undefined in the MIDI standard.
const ProbeController = 119

const (
	window     = 250 * time.Millisecond // the slowest loop that is noticed
	copyWindow = 100 * time.Millisecond // an output this soon after the same input is a copy of it
	quickLap   = 50 * time.Millisecond  // quicker than most drum rolls
	steady     = 15 * time.Millisecond  // how far the delay of one loop varies
	probeRest  = 30 * time.Second       // between probes, while they do not come back

	// A lap is one message going round once more. A quick one counts quickWorth.
	// A slow one counts 1, or for a note nothing: that is an ostinato.
	lapsToProbe, quickWorth = 64, 8
	// Strikes of a key that is already down, each one the echo of the last.
	stackedToProbe, stackedToConvict = 4, 32
	// Notes of Continuo's own invention that came back, with none missing.
	inventedToProbe, inventedToConvict = 3, 16
	// Notes in a row that did not come back.
	missesToMend = 4

	remembered = 1024
)

// Verdict says what to do about an incoming message.
type Verdict uint8

const (
	// Pass means that it is the player's.
	Pass Verdict = iota
	// Suspect means pass it on, and send Probe.
	Suspect
	// Echo means drop it.
	Echo
	// Found means drop it, and release the input's notes: a loop has just been proved.
	Found
	// Mended means release the input's notes, and pass it on: the loop has gone.
	Mended
)

// trail is how a message has travelled so far.
type trail struct {
	channel       music.Channel // on which it came in
	laps, stacked int
}

type sent struct {
	gist
	trail
	at             time.Duration
	copied, echoed bool
}

type received struct {
	gist
	trail
	at time.Duration
}

// gist is what survives a trip through a DAW, which may change the channel and the form of a note-off.
type gist struct{ kind, data1, data2 byte }

func gistOf(m music.Message) gist {
	switch {
	case m.EndsNote():
		return gist{music.StatusNoteOff, m.Data1, 0}
	case m.Status == music.StatusSysex:
		return gist{m.Status, byte(len(m.Sysex)), byte(len(m.Sysex) >> 8)}
	}
	return gist{m.Kind(), m.Data1, m.Data2}
}

// Guard watches both directions. It belongs to one goroutine and never allocates. The zero value is ready.
type Guard struct {
	sent        [remembered]sent
	oldest, end int // positions in sent, modulo its length
	received    [8][128]received

	down    [music.Channels]music.Keys // passed on, and not yet released
	echoing [music.Channels]music.Keys // dropped, and not yet released

	looping          bool
	invented, misses int
	delay            time.Duration

	probe             music.Message
	probedAt, restEnd time.Duration
}

// Looping reports whether echoes are being dropped.
func (g *Guard) Looping() bool { return g.looping }

// Probe returns the message to send after a Suspect verdict. Do not report it to Sent.
func (g *Guard) Probe() music.Message { return g.probe }

func (g *Guard) lastLike(what gist) *received { return &g.received[what.kind>>4&7][what.data1&127] }

// watched leaves out the messages that repeat by nature.
func watched(m music.Message) bool {
	return m.Status != music.StatusClock && m.Status != music.StatusActiveSensing && m.Status != music.StatusTimeCode
}

// Sent records a message that has left.
func (g *Guard) Sent(e music.Event) {
	if !watched(e.Message) {
		return
	}
	g.expire(e.At)
	if g.end-g.oldest == remembered {
		g.oldest++
	}
	s := sent{gist: gistOf(e.Message), at: e.At}
	if cause := g.lastLike(s.gist); cause.gist == s.gist && e.At-cause.at <= copyWindow {
		s.copied, s.trail = true, cause.trail
	}
	g.sent[g.end%remembered] = s
	g.end++
}

func (g *Guard) expire(now time.Duration) {
	for ; g.oldest < g.end && now-g.sent[g.oldest%remembered].at > window; g.oldest++ {
		if s := &g.sent[g.oldest%remembered]; s.kind == music.StatusNoteOn && !s.echoed {
			g.invented = 0
			g.misses++
		}
	}
}

// match finds and uses up the output that an input could be the echo of.
func (g *Guard) match(what gist, at time.Duration) *sent {
	for i := g.oldest; i < g.end; i++ {
		if s := &g.sent[i%remembered]; s.gist == what && !s.echoed && s.at < at {
			s.echoed = true
			return s
		}
	}
	return nil
}

// Received judges an incoming message.
func (g *Guard) Received(e music.Event) Verdict {
	if !watched(e.Message) {
		return Pass
	}
	g.expire(e.At)
	what := gistOf(e.Message)
	if g.probe.Status != 0 && what == gistOf(g.probe) && e.At-g.probedAt <= window {
		return g.convict()
	}
	verdict := Pass
	if g.looping && g.misses >= missesToMend {
		g.looping, g.down, verdict = false, [music.Channels]music.Keys{}, Mended
	}
	origin := g.match(what, e.At)
	if g.looping && origin != nil && g.isEcho(e.Message) {
		g.misses = 0
		return Echo
	}
	path := g.follow(origin, e)
	*g.lastLike(what) = received{what, path, e.At}
	if keys := &g.down[e.Channel()]; e.StartsNote() {
		*keys = keys.With(e.Pitch())
	} else if e.EndsNote() {
		*keys = keys.Without(e.Pitch())
	}
	if verdict == Mended || g.looping || origin == nil {
		return verdict
	}
	return g.weigh(path, e)
}

// isEcho lets through the release of a key that is down, unless the strike that it would end was dropped too.
func (g *Guard) isEcho(m music.Message) bool {
	echoing := &g.echoing[m.Channel()]
	switch {
	case m.StartsNote():
		*echoing = echoing.With(m.Pitch())
	case m.EndsNote():
		paired := echoing.Has(m.Pitch())
		*echoing = echoing.Without(m.Pitch())
		return paired || !g.down[m.Channel()].Has(m.Pitch())
	}
	return true
}

// follow extends the trail of the output that e matches, if any.
func (g *Guard) follow(origin *sent, e music.Event) trail {
	path := trail{channel: e.Channel()}
	if origin == nil {
		return path
	}
	delay := e.At - origin.at
	switch {
	case !origin.copied && e.StartsNote():
		if (delay - g.delay).Abs() > steady {
			g.invented = 0
		}
		g.invented, g.delay = g.invented+1, delay
	case origin.copied && origin.channel == path.channel: // a doubled voice comes on another channel
		if delay < quickLap {
			path.laps = origin.laps + quickWorth
		} else if !e.StartsNote() && !e.EndsNote() {
			path.laps = origin.laps + 1
		}
		if e.StartsNote() && g.down[path.channel].Has(e.Pitch()) {
			path.stacked = origin.stacked + 1
		}
	}
	return path
}

func (g *Guard) weigh(path trail, e music.Event) Verdict {
	switch {
	case path.stacked >= stackedToConvict || g.invented >= inventedToConvict:
		return g.convict()
	case e.At < g.restEnd || path.laps < lapsToProbe && path.stacked < stackedToProbe && g.invented < inventedToProbe:
		return Pass
	}
	channel := e.Channel()
	if !e.HasChannel() {
		channel = 0
	}
	g.probe = music.Control(channel, ProbeController, g.probe.Data2%63+1) // under 64, so that it presses no button
	g.probedAt, g.restEnd = e.At, e.At+probeRest
	return Suspect
}

func (g *Guard) convict() Verdict {
	if g.looping {
		return Echo
	}
	g.looping, g.invented, g.misses, g.restEnd = true, 0, 0, 0
	g.down, g.echoing = [music.Channels]music.Keys{}, [music.Channels]music.Keys{}
	return Found
}
