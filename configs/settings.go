// Package configs holds the one table of settings, the presets and the config file.
package configs

import (
	"time"

	"continuo/model"
	"continuo/model/harmony"
	"continuo/model/music"
)

// Mode is what the daemon plays.
type Mode uint8

// The modes.
const (
	Continue Mode = iota
	Reharmonise
	Accompany
	Suggest
)

var modeNames = [...]string{"continue", "reharmonise", "accompany", "suggest"}

func (m Mode) String() string { return modeNames[m] }

// Thru says whether the player's own messages are passed on.
type Thru uint8

// ThruAuto passes them on from hardware and files only.
const (
	ThruAuto Thru = iota
	ThruOn
	ThruOff
)

// Trigger says when an answer starts.
type Trigger uint8

// TriggerAuto answers at a pause, and trades bars with a clocked part that never pauses.
const (
	TriggerAuto Trigger = iota
	TriggerPause
	TriggerBars
	TriggerManual
)

// Yield is what an answer does when the player comes back.
type Yield uint8

// The values of Yield.
const (
	YieldStop Yield = iota
	YieldDuck
	YieldPlay
)

// Parts is what the accompaniment plays.
type Parts uint8

// The values of Parts.
const (
	PartsBoth Parts = iota
	PartsBass
	PartsChords
)

// Clock is where the beat comes from.
type Clock uint8

// ClockAuto takes MIDI clock if any arrives, and else the player's pulse.
const (
	ClockAuto Clock = iota
	ClockMIDI
	ClockInternal
	ClockFollow
)

// Settings is a value for every row of the table. It is a plain value: copy it and compare it with ==.
type Settings struct {
	Mode      Mode
	Thru      Thru
	Channel   int // 1 to 16, or 0 for auto
	Style     music.Style
	Adventure float64
	Seed      uint64
	Lock      bool
	Limits    music.Limits // low, high, voices and key; Low never exceeds High

	Bars    int // 0 matches the phrase
	Trigger Trigger
	Pause   music.Beats
	Yield   Yield

	Parts Parts

	Transform harmony.Chain
	Amount    float64
	Keep      harmony.Keep
	Split     music.Pitch // 0 is auto
	Gather    time.Duration
	Plain     bool // method: ranked or plain
	Target    music.Chord
	HasTarget bool // false is the tonic chord
	Vector    model.Point

	Clock  Clock
	Tempo  float64
	Metre  music.Metre
	Swing  float64 // 0 follows the player; else 50 to 75
	Offset time.Duration
}

// Defaults returns the settings that a new user meets.
func Defaults() Settings {
	return Settings{
		Adventure: 0.5, Limits: music.Limits{Low: music.LowestKey, High: music.HighestKey}, Pause: 1.5,
		Transform: harmony.Chain{harmony.Substitute}, Amount: 0.5, Gather: 30 * time.Millisecond,
		Tempo: 120, Metre: music.CommonTime,
	}
}

// Recipe returns the settings that shape a reharmonisation.
func (s *Settings) Recipe() harmony.Recipe {
	return harmony.Recipe{
		Chain: s.Transform, Amount: s.Amount, Keep: s.Keep, Split: s.Split, Plain: s.Plain, Target: s.Target, HasTarget: s.HasTarget,
		Vector: s.Vector, Adventure: s.Adventure, Limits: s.Limits, Seed: s.Seed,
	}
}
