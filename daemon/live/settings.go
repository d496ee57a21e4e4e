package live

import (
	"errors"
	"sync"

	"continuo/configs"
)

// exchange takes a change to the loop, and brings the settings back. Exchanges
// are pooled: the garbage of a moving fader would bring on collections, which pause the music.
type exchange struct {
	change   configs.Change
	refused  error
	settings configs.Settings
	run      func(*loop)
}

var exchanges = sync.Pool{New: func() any {
	x := new(exchange)
	x.run = func(l *loop) {
		x.refused = l.change(&x.change)
		x.settings = l.engine.Settings()
	}
	return x
}}

func (s *Session) exchange(fill func(*configs.Change) error) (configs.Settings, error) {
	x := exchanges.Get().(*exchange)
	defer exchanges.Put(x)
	x.change = configs.Change{}
	if err := fill(&x.change); err != nil {
		return configs.Settings{}, err
	}
	if err := s.loop.call(x.run); err != nil {
		return configs.Settings{}, err
	}
	return x.settings, x.refused
}

// Settings returns the present settings.
func (s *Session) Settings() (configs.Settings, error) {
	return s.exchange(func(*configs.Change) error { return nil })
}

// Set changes one setting; configs.TextOf turns other values into text.
func (s *Session) Set(name, text string) error {
	_, err := s.exchange(func(c *configs.Change) error { return c.Set(name, text) })
	return err
}

// Change changes several settings at once, or none.
func (s *Session) Change(change *configs.Change) error {
	_, err := s.exchange(func(c *configs.Change) error {
		c.Add(change)
		return nil
	})
	return err
}

// Presets returns the built-in presets and the config's. A ControlsChanged update says when to ask again.
func (s *Session) Presets() configs.Presets { return s.keeper.config.Load().Presets }

// Preset chooses a preset by name.
func (s *Session) Preset(name string) error {
	preset, err := s.Presets().Find(name)
	if err != nil {
		return err
	}
	var refused error
	err = s.loop.call(func(l *loop) { refused = l.choose(preset) })
	return errors.Join(err, refused)
}
