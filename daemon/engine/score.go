package engine

import (
	"cmp"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/music"
)

// longestScore is the most steps that a score keeps: 256 beats.
const longestScore = 256 * music.StepsPerBeat

// score is an answer being written, a bar at a time. Its steps count from its start.
type score struct {
	composer *compose.Composer
	frames   [longestScore]music.Frame // a ring
	length   music.Step
	written  music.Step
	drafting bool
	settles  bool
	first    music.Place // where the first step falls
	bar      music.Step
	offset   music.Step // of the first step in its bar, or where there are no bars, 0
}

func (s *score) at(step music.Step) music.Frame { return s.frames[step%longestScore] }

// place counts on from the first step, so that a DAW's loop does not break the answer's bars.
func (s *score) place(step music.Step) music.Place {
	place := s.first
	if place.Bar > 0 {
		place.Step = (place.Step + step).Mod(place.Bar)
	} else if place.Pulse > 0 {
		place.Step = (place.Step + step).Mod(place.Pulse)
	}
	return place
}

// begin follows on from the player's last sound. Whole bars of the silence since are left out.
func (s *score) begin(e *Engine, composer *compose.Composer, first music.Place, length music.Step, take uint64) {
	l := &e.listener
	s.composer, s.first, s.length, s.written, s.drafting, s.bar, s.offset = composer, first, length, 0, false, e.settings.Metre.Bar(), 0
	gap := music.Step(0)
	if first.Bar > 0 {
		s.offset = first.Step
	}
	if first.Bar > 0 && l.expected.Bar == first.Bar {
		gap = (first.Step - l.expected.Step).Mod(first.Bar)
	} else if first.Pulse > 0 {
		gap = (first.Step - l.expected.Step).Mod(first.Pulse)
	}
	frame, prompt := l.openFrame(), &l.prompt
	if l.prompt.Len() == 0 && !frame.Struck.Empty() {
		prompt = &e.asker.prompt
		prompt.Clear()
		prompt.Add(music.Strike(cmp.Or(l.chord, frame.Sounding)), music.Place{})
	}
	composer.Begin(e.mind.frames, prompt, e.Key(), e.settings.Seed, e.rolls<<32+take)
	if gap == 0 && (l.expected != first || !frame.Struck.Empty()) {
		gap = 1
	}
	for back := min(gap, compose.LongestBar); back > 0; back-- {
		composer.Skip(frame, model.Cue{Style: e.settings.Style, Place: s.place(1 - back)})
		frame = music.Frame{Sounding: frame.Sounding.And(l.ear.Sounding())}
	}
}

// work does one slice, and returns how many steps it added.
func (s *score) work(e *Engine) int {
	if !s.drafting {
		s.composer.Plan(s.nextBar(e))
		s.drafting = true
	}
	frames, done := s.composer.Work()
	for _, frame := range frames {
		s.frames[s.written%longestScore] = frame
		s.written++
	}
	s.drafting = !done
	return len(frames)
}

func (s *score) nextBar(e *Engine) compose.Bar {
	steps := min(s.bar-(s.offset+s.written)%s.bar, s.length-s.written, compose.LongestBar)
	bar := compose.Bar{Taste: compose.Taste{Adventure: e.settings.Adventure, Limits: e.settings.Limits, Style: e.settings.Style}, Steps: int(steps), Settle: int(steps)}
	for i := range steps + 1 {
		bar.Places[i] = s.place(s.written + i)
	}
	if s.settles && s.written+steps == s.length {
		// The last chord takes the second half of the last bar, from a beat.
		pulse := e.settings.Metre.Pulse()
		bar.Settle = int(steps / 2 / pulse * pulse)
	}
	return bar
}

// notes calls visit for each note that starts from one step up to another, with its length as far as it is written.
func (s *score) notes(from, to music.Step, visit func(start, end music.Step, p music.Pitch, top bool)) {
	for start := from; start < to; start++ {
		frame := s.at(start)
		for p := range frame.Struck.All() {
			end := start + 1
			for end < s.written && s.at(end).Sounding.Has(p) && !s.at(end).Struck.Has(p) {
				end++
			}
			visit(start, end, p, p == frame.Sounding.Highest())
		}
	}
}
