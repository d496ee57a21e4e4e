package dataset

import (
	"math/rand/v2"
	"slices"

	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
)

// take is one playing of a work.
type take struct {
	*Work
	random *rand.Rand
}

func (t take) chance(p float64) bool { return t.random.Float64() < p }

// The ways of playing a work.
const (
	whole = iota
	melodyAlone
	leadSheet
	blockChords
	namedChanges
	heardChanges
)

func (t take) example() *model.Example {
	weights := []float64{whole: 5, melodyAlone: 2, leadSheet: 0.2, blockChords: 0.3, namedChanges: 1.5, heardChanges: 1.5}
	switch labelled := len(t.Labels) > 0; {
	case len(t.Harmony()) == 0:
		weights = weights[:whole+1]
	case labelled && t.IsLine():
		weights = []float64{melodyAlone: 4, leadSheet: 1.2, blockChords: 0.8, namedChanges: 6}
	case labelled:
		weights = []float64{whole: 4, melodyAlone: 4, leadSheet: 0.5, blockChords: 1, namedChanges: 9, heardChanges: 1}
	}
	example := t.play(pick(t.random, weights...))
	style, semitones := t.Style, transposition(t.random)
	if t.chance(0.5) {
		style = music.AnyStyle
	}
	for i := range example.Steps {
		example.Steps[i].Style = style
	}
	transpose(example.Steps, semitones)
	return example
}

func (t take) play(way int) *model.Example {
	switch way {
	case melodyAlone:
		line := t.melody()
		if t.chance(0.45) && t.Style != music.Classical {
			line = music.TopNotes(t.Notes)
		}
		example := t.frames(line, nil, 16)
		for at := 64 + t.random.IntN(3000); at < len(example.Steps); at += 64 + t.random.IntN(3000) {
			transpose(example.Steps[at:], transposition(t.random)) // so that it learns to leave a key
		}
		return example
	case leadSheet:
		return t.frames(slices.Concat(t.melody(), t.comping()), nil, 8)
	case blockChords:
		return t.frames(t.comping(), nil, 6)
	case namedChanges:
		return t.namedChanges()
	case heardChanges:
		return t.heardChanges()
	}
	example := t.frames(t.Notes, t.pedal(), 9)
	if t.chance(0.12) {
		t.blunder(example.Steps)
	}
	return example
}

func transpose(steps []model.ExampleStep, semitones int) {
	for i := range steps {
		step := &steps[i]
		step.Target, step.Heard = step.Target.Up(semitones), step.Heard.Up(semitones)
		if step.Name != music.NoSymbol {
			step.Name = step.Name.Chord().Up(semitones).Symbol()
		}
	}
}

// frames plays up to that many windows of the notes, from a bar line.
func (t take) frames(notes []music.Note, pedal []music.PedalChange, windows int) *model.Example {
	length := music.Step(128 * (2 + t.random.IntN(windows-1)))
	from := music.Step(0)
	if spare := t.Steps - length/2; spare > 0 && t.chance(0.8) {
		from = music.Step(t.random.IntN(int(spare)))
		from -= t.Place(from).Step
	}
	speed, clock := music.Beats(1), pick(t.random, 65, 15, 12, 8)
	const barKnown, pulseKnown, offGrid = 0, 1, 3
	if clock == offGrid {
		speed = music.Beats(0.7 + 0.7*t.random.Float64())
	}
	notes, pedal = t.perform(notes, pedal, from.Beats(), (from + length).Beats(), speed)
	frames, names := ear.Frames(notes, pedal), ear.NamesOf(t.Harmony(), int(t.Steps))

	example, imaginedFrom, silence := &model.Example{}, len(frames), 64
	if t.chance(0.15) {
		imaginedFrom = 32 + t.random.IntN(int(length))
	}
	for i, frame := range frames[:min(len(frames), int(length))] {
		if silence++; !frame.Sounding.Empty() {
			silence = 0
		}
		if silence > 64 {
			continue // a live stream rests through a long silence too
		}
		written := from + (music.Step(i).Beats() / speed).Step()
		step := model.ExampleStep{Target: frame, Heard: frame, Name: names[min(written, t.Steps-1)], Imagined: i >= imaginedFrom && i < imaginedFrom+128}
		switch clock {
		case barKnown:
			step.Place = t.Place(written)
		case pulseKnown:
			step.Place = t.Place(written).PulseOnly()
		}
		if silence > 32 {
			step.Name = music.NoSymbol
		}
		example.Steps = append(example.Steps, step)
	}
	return example
}

// perform cuts out a stretch, and often gives it a player's timing and touch.
func (t take) perform(notes []music.Note, pedal []music.PedalChange, from, to, speed music.Beats) (played []music.Note, pedalled []music.PedalChange) {
	var looseness, touch music.Beats = 0, 1
	if t.chance(0.35) {
		looseness, touch = music.Beats(0.05*t.random.Float64()), music.Beats(0.6+0.45*t.random.Float64())
	}
	for _, note := range notes {
		if note.Start >= from && note.Start < to {
			length := (min(note.End, to) - note.Start) * speed
			length = max(length*touch, length-0.5)
			note.Start = max(0, (note.Start-from)*speed+looseness*music.Beats(t.random.NormFloat64()))
			note.End = note.Start + length
			played = append(played, note)
		}
	}
	for _, change := range pedal {
		if change.At >= from && change.At < to {
			pedalled = append(pedalled, music.PedalChange{At: (change.At - from) * speed, Down: change.Down})
		}
	}
	return played, pedalled
}

// pedal is the piece's own, or sometimes a pianist's: up with each new harmony and down just after.
func (t take) pedal() (changes []music.PedalChange) {
	if len(t.Pedal) > 0 || t.Style == music.Chorale || !t.chance(0.3) {
		return t.Pedal
	}
	for _, span := range t.Harmony() {
		if at := span.From.Beats(); t.chance(0.9) {
			changes = append(changes, music.PedalChange{At: at + 0.03}, music.PedalChange{At: at + 0.2, Down: true})
		}
	}
	return changes
}

// blunder drops or shifts the lower voices in what is heard now and then, and
// leaves the targets right, so that the network learns to recover.
func (t take) blunder(steps []model.ExampleStep) {
	for at := t.random.IntN(64); at < len(steps); at += 16 + t.random.IntN(96) {
		semitones := []int{-128, -128, -2, -1, 1, 2, 5}[t.random.IntN(7)]
		for i := at; i < min(at+8, len(steps)); i++ {
			heard := &steps[i].Heard
			top := music.KeysOf(heard.Sounding.Highest())
			lower := heard.Only(heard.Sounding.Minus(top)).Up(semitones)
			*heard = music.Frame{Sounding: lower.Sounding.Or(top), Struck: lower.Struck.Or(heard.Struck.And(top))}
		}
	}
}

// changes keeps at most two windows of chords, sometimes from the middle of the piece.
func (t take) changes(steps []model.ExampleStep) *model.Example {
	if len(steps) > 16 && t.chance(0.4) {
		steps = steps[t.random.IntN(len(steps)/2):]
	}
	return &model.Example{Kind: model.Changes, Steps: steps[:min(len(steps), 256)]}
}

func change(keys music.Keys, name music.Symbol) model.ExampleStep {
	return model.ExampleStep{Target: music.Strike(keys), Heard: music.Strike(keys), Name: name}
}

func (t take) namedChanges() *model.Example {
	var steps []model.ExampleStep
	voice := t.voicer()
	for _, span := range t.Harmony() {
		if name := span.Chord.Symbol(); len(steps) == 0 || name != steps[len(steps)-1].Name {
			steps = append(steps, change(voice(span), name))
		}
	}
	return t.changes(steps)
}

func (t take) heardChanges() *model.Example {
	var steps []model.ExampleStep
	var changes ear.Changes
	for _, frame := range ear.Frames(t.Notes, t.pedal()) {
		if changes.Next(frame) {
			steps = append(steps, change(frame.Sounding, music.SymbolOf(frame.Sounding)))
		}
	}
	return t.changes(steps)
}
