package lanes

import (
	"math/rand/v2"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// Stream runs the network live. Hearing advances the LSTM and the match;
// the votes and the heads wait until a prediction is asked for.
type Stream struct {
	network  *Network
	history  *history
	embedder embedder
	embedded music.Keys // the chord whose point the embedder holds
	input    kernel.Matrix
	gates    []float32
	state    [depth]layer.State
	keys     keyHead
	names    nameHead

	voted, prepared, named bool

	// A network without a name head names chords from its keys' chances.
	source  rand.PCG
	draw    model.Draw
	chances model.Chances
}

// NewStream returns a stream that has heard nothing.
func (n *Network) NewStream(kind model.Kind) model.Stream {
	s := &Stream{
		network: n, history: n.newHistory(kind), embedder: embedder{embedWeights: &n.embed},
		input: kernel.NewMatrix(lanes, width), gates: kernel.Floats(layer.Gates * lanes * width),
		state: newStates(), keys: newKeyHead(n), names: newNameHead(n),
	}
	s.draw.Random = rand.New(&s.source)
	s.Reset(model.Cue{})
	return s
}

func newStates() (states [depth]layer.State) {
	for i := range states {
		states[i] = layer.NewState(lanes * width)
	}
	return states
}

// Reset forgets everything.
func (s *Stream) Reset(first model.Cue) {
	s.history.reset(first)
	for _, state := range s.state {
		state.Clear()
	}
	s.embed(music.Keys{})
	s.advance()
}

// Hear advances by one step, and remembers it.
func (s *Stream) Hear(frame music.Frame, next model.Cue) { s.take(frame, next, true) }

// Imagine advances by one step without remembering it.
func (s *Stream) Imagine(frame music.Frame, next model.Cue) { s.take(frame, next, false) }

func (s *Stream) take(frame music.Frame, next model.Cue, remember bool) {
	frame = frame.OnPiano()
	s.history.hear(frame, next, remember)
	if frame.Sounding != s.embedded {
		s.embed(frame.Sounding)
	}
	s.advance()
}

func (s *Stream) embed(keys music.Keys) {
	s.embedder.Embed(keys)
	s.embedded = keys
}

func (s *Stream) advance() {
	h := s.history
	s.network.laneInputs(s.input, &s.embedder.point, h.frames[0], h.kind, h.cue)
	x := s.input
	for i, state := range s.state {
		s.network.lstm[i].Step(state, state, x, s.gates)
		x = kernel.Dense(state.Output, width)
	}
	s.voted, s.prepared, s.named = false, false, false
}

// Fork copies another stream.
func (s *Stream) Fork(from model.Stream) {
	parent := from.(*Stream)
	s.history.fork(parent.history)
	for i, state := range s.state {
		state.Set(parent.state[i])
	}
	s.voted, s.prepared, s.named = false, false, false
}

func (s *Stream) output() []float32 {
	if !s.voted {
		s.history.vote()
		s.voted = true
	}
	return s.state[depth-1].Output
}

func (s *Stream) keyHead() *keyHead {
	if !s.prepared {
		s.keys.prepare(s.output(), s.history)
		s.prepared = true
	}
	return &s.keys
}

// Score returns the negative log-likelihood of the next step.
func (s *Stream) Score(frame music.Frame) float32 {
	return s.keyHead().score(frame.OnPiano(), 1, s.history)
}

// Sample draws the next step.
func (s *Stream) Sample(d *model.Draw) music.Frame { return s.keyHead().sample(d, s.history) }

// Names returns the chance of each chord at the next step.
func (s *Stream) Names() *model.Names {
	switch {
	case s.named:
	case s.network.Extras:
		s.names.run(s.output(), s.history)
	default:
		s.source.Seed(0, 0)
		model.NextChances(s, &s.draw, 8, &s.chances)
		s.names.chances.FromChances(&s.chances)
	}
	s.named = true
	return &s.names.chances
}

// Rerun does the weights' share of a step and no more, for timing them: embed,
// LSTM and key head for a known frame, with recall's votes as they stand.
func (s *Stream) Rerun(frame music.Frame) float32 {
	s.output()
	s.embed(s.history.frames[0].Sounding)
	s.advance()
	s.voted = true
	return s.Score(frame)
}
