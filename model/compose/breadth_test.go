package compose

import (
	"slices"
	"testing"

	"continuo/model"
	"continuo/model/music"
	"continuo/model/saved"
)

// slowFanner draws a fan on the CPU.
type slowFanner struct {
	model.Network
	breadth int
	broken  bool
	paths   []Path
}

func (f *slowFanner) NewFanner(model.Kind) Fanner { return f }
func (f *slowFanner) Breadth() int                { return f.breadth }
func (f *slowFanner) Wait() int                   { return len(f.paths) }
func (f *slowFanner) Read(i int, into *Path)      { *into = f.paths[i] }

func (f *slowFanner) Begin(from model.Stream, fan *Fan) {
	if !f.broken {
		f.paths = Drawer(f.Network, model.Frames)(from, fan)
	}
}

func TestAFanCanOnlyImproveABar(t *testing.T) {
	m, err := saved.Open(saved.Default)
	if err != nil {
		t.Fatal(err)
	}
	player, prompt := m.Network.NewStream(model.Frames), &Prompt{}
	for step := range music.Step(32) {
		frame := music.Strike(music.KeysOf(48, 64, 67).Up(int(step / 8 % 2 * 5)))
		if step%4 > 0 {
			frame.Struck = music.Keys{}
		}
		player.Hear(frame, model.Cue{Place: music.CommonTime.Place(step + 1)})
		prompt.Add(frame, music.CommonTime.Place(step))
	}
	write := func(fanner *slowFanner, seed uint64) (*Composer, []music.Frame) {
		c, bar := New(fanner), Bar{Taste: Taste{Adventure: 0.5, Limits: music.Limits{High: 127}}, Steps: 8, Settle: 4 + 4*int(seed%2)}
		for i := range bar.Places {
			bar.Places[i] = music.CommonTime.Place(music.Step(i))
		}
		c.Futures = 2
		c.Begin(player, prompt, music.Key{}, seed, 0)
		for c.Plan(bar); ; {
			if frames, done := c.Work(); done {
				return c, frames
			}
		}
	}
	improved := 0
	for seed := range uint64(6) {
		alone, _ := write(&slowFanner{Network: m.Network, broken: true}, seed)
		broad, frames := write(&slowFanner{Network: m.Network, breadth: 24}, seed)
		if broad.best.score < alone.best.score || broad.eagerness != alone.eagerness {
			t.Errorf("seed %d: score %g from %g, eagerness %g from %g", seed, broad.best.score, alone.best.score, broad.eagerness, alone.eagerness)
		}
		if broad.best.score > alone.best.score {
			improved++
		}
		// The next bar must follow on from the one that was kept.
		follower := m.Network.NewStream(model.Frames)
		follower.Fork(player)
		for step, frame := range frames {
			follower.Imagine(frame, model.Cue{Place: broad.bar.Places[step+1]})
		}
		if !slices.Equal(follower.Names()[:], broad.trunk.Names()[:]) {
			t.Errorf("seed %d: the trunk has not followed the bar", seed)
		}
	}
	if improved < 3 {
		t.Errorf("24 more futures improved only %d bars of 6", improved)
	}
}

func TestLookingAheadFollowsALoop(t *testing.T) {
	m, err := saved.Open(saved.Default)
	if err != nil {
		t.Fatal(err)
	}
	loop := []music.Chord{music.RootPosition(0, music.Major), music.RootPosition(9, music.Minor), music.RootPosition(5, music.Major), music.RootPosition(7, music.Major)}
	var heard []music.Keys
	for i := range 4*len(loop) + 1 {
		heard = append(heard, loop[i%len(loop)].Voicing())
	}
	if outlooks := LookAhead(m.Network, heard, model.Cue{}, 2, 0); !slices.Equal(outlooks[0].Chords, loop[1:3]) {
		t.Errorf("after C Am F G, four times over, and C: %v", outlooks[:3])
	}
}
