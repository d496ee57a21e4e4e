package engine

import (
	"continuo/model"
	"continuo/model/compose"
	"continuo/model/harmony"
	"continuo/model/melody"
	"continuo/model/saved"
	"continuo/model/space"
)

// Mind is everything that depends on the model. One engine at a time may use it.
type Mind struct {
	Network         model.Network
	Space           *space.Space
	finder          *space.Finder
	frames, changes model.Stream
	scratch         model.Stream
	answers, asked  *compose.Composer
	live            *harmony.Live
	adviser         *harmony.Adviser
	tune            *melody.Listener
}

// NewMind prepares a model for playing. It takes some tens of milliseconds, so keep it off the live path.
func NewMind(m *saved.Model) *Mind { return NewMindIn(m.Network, space.New(m.Network, m.Vocabulary)) }

// NewMindIn is NewMind for a network whose space is already built.
func NewMindIn(n model.Network, s *space.Space) *Mind {
	changes := n.NewStream(model.Changes)
	return &Mind{
		Network: n, Space: s, finder: s.NewFinder(), frames: n.NewStream(model.Frames), changes: changes, scratch: n.NewStream(model.Frames),
		answers: compose.New(n), asked: compose.New(n), live: harmony.NewLive(n, s), adviser: harmony.NewAdviser(changes, s),
		tune: melody.Builtin().NewListener(),
	}
}
