package clock

import (
	"time"

	"continuo/model/music"
)

// Source is where the beat comes from.
type Source uint8

// Auto takes the first there is of MIDI, Host, taps and Follow. Host is only
// ever reported: as a setting it means Auto.
const (
	Auto Source = iota
	MIDI
	Internal
	Follow
	Host
)

// Config holds the clock's settings. The zero value is Auto, at 120 in 4/4.
type Config struct {
	Source Source
	Tempo  float64 // quarter notes a minute: the internal clock, and the first guess elsewhere
	Metre  music.Metre
	Swing  float64 // 0 follows the player's feel; else 50 to 75, the percent of a beat taken by its first eighth
	Offset time.Duration
}

// Tempi outside this range are held to it. The slow end leaves room for fermatas.
const slowestTempo, fastestTempo = 2, 1000

func (c Config) withDefaults() Config {
	if c.Source >= Host {
		c.Source = Auto
	}
	if !(c.Tempo > 0) {
		c.Tempo = 120
	}
	if !c.Metre.Valid() {
		c.Metre = music.CommonTime
	}
	if c.Swing > 0 {
		c.Swing = clamp(c.Swing, 50, 75)
	} else {
		c.Swing = 0
	}
	return c
}

// Change is what a MIDI or host transport just did.
type Change uint8

// Jumped is a loop or a relocation: notes should end, but the music goes on.
const (
	None Change = iota
	Started
	Stopped
	Jumped
)

// State says what the clock follows and how far to trust it.
type State struct {
	Source Source  // the one in use, never Auto
	Tempo  float64 // quarter notes a minute
	Locked bool    // a running MIDI, host, internal or tapped clock
	// Stopped is set when a MIDI or host transport is told to stop. Under Auto
	// the player's next note clears it, and Source becomes Follow.
	Stopped        bool
	Sure           bool // Locked, or the pulse tracker is confident
	SureOfDownbeat bool
}
