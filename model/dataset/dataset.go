// Package dataset turns pieces and piano rolls into examples. Training examples
// are drawn afresh each time, as a player might have played them.
package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
)

// Set is what a trainer needs.
type Set struct {
	// Draw makes a new training example, of at least one step. Goroutines may call it at once.
	Draw func(*rand.Rand) *model.Example
	// Valid is fixed, and made from other pieces.
	Valid []*model.Example
	// Steps is the length of the training pieces together.
	Steps int
}

// MostTransposition is how far training examples move either way, in semitones.
const MostTransposition = 6

func transposition(random *rand.Rand) int { return within(MostTransposition, random) }

func within(reach int, random *rand.Rand) int { return random.IntN(2*reach+1) - reach }

// FromRolls makes a set from a benchmark's piano rolls. Training examples move by up to reach semitones.
func FromRolls(train, valid [][]music.Keys, reach int) (set Set) {
	train = slices.DeleteFunc(slices.Clone(train), func(roll []music.Keys) bool { return len(roll) == 0 })
	for _, roll := range train {
		set.Steps += len(roll)
	}
	for _, roll := range valid {
		if len(roll) > 0 {
			set.Valid = append(set.Valid, Roll(roll, 0))
		}
	}
	set.Draw = func(random *rand.Rand) *model.Example {
		return Roll(train[random.IntN(len(train))], within(reach, random))
	}
	return set
}

// Transpose moves each example by its own random interval, as training does.
func Transpose(examples []*model.Example, random *rand.Rand) {
	for _, example := range examples {
		transpose(example.Steps, transposition(random))
	}
}

// WithoutRepeats returns an example with one step for each run of equal frames.
func WithoutRepeats(example *model.Example) *model.Example {
	changes := &model.Example{Kind: model.Changes}
	for i, step := range example.Steps {
		if keys := step.Target.Sounding; i == 0 || keys != example.Steps[i-1].Target.Sounding {
			changes.Steps = append(changes.Steps, change(keys, music.NoSymbol))
		}
	}
	return changes
}

// Shortened keeps the starts of the valid examples, about that many steps in all, for a network that is slow to score.
func (s Set) Shortened(steps int) Set {
	const shortest = 128
	valid, every := s.Valid, 1+len(s.Valid)*shortest/2/steps
	s.Valid = nil
	for i := 0; i < len(valid); i += every {
		s.Valid = append(s.Valid, &model.Example{Kind: valid[i].Kind, Steps: valid[i].Steps[:min(len(valid[i].Steps), max(shortest, steps/len(valid)))]})
	}
	return s
}

// Roll makes an example of a bare piano roll, in which a key is struck only when it starts.
func Roll(roll []music.Keys, semitones int) *model.Example {
	example := &model.Example{Steps: make([]model.ExampleStep, len(roll))}
	var last music.Keys
	for i, keys := range roll {
		frame := music.Frame{Sounding: keys, Struck: keys.Minus(last)}.Up(semitones)
		example.Steps[i], last = model.ExampleStep{Target: frame, Heard: frame, Name: music.NoSymbol}, keys
	}
	return example
}

// AsWritten makes an example of a piece's frames, with their places and no style.
func AsWritten(piece *music.Piece) *model.Example {
	example := &model.Example{}
	for i, frame := range ear.Frames(piece.Notes, piece.Pedal) {
		cue := model.Cue{Place: piece.Place(music.Step(i))}
		example.Steps = append(example.Steps, model.ExampleStep{Cue: cue, Target: frame, Heard: frame, Name: music.NoSymbol})
	}
	return example
}

// Work is a piece with what its examples share.
type Work struct {
	*music.Piece
	Steps music.Step
	// Harmony gives the piece's labels, or an analysis of it; a lone melody has neither.
	Harmony func() []ear.Span
	melody  func() []music.Note
}

// NewWork prepares a piece.
func NewWork(piece *music.Piece) *Work {
	w := &Work{Piece: piece, melody: sync.OnceValue(piece.Melody)}
	for _, note := range piece.Notes {
		w.Steps = max(w.Steps, note.End.Step(), note.Start.Step()+1)
	}
	w.Harmony = sync.OnceValue(func() []ear.Span {
		if len(piece.Labels) > 0 {
			return ear.Labels(piece.Labels)
		}
		if w.IsLine() {
			return nil
		}
		return ear.Analyse(ear.Frames(piece.Notes, piece.Pedal), piece.Place)
	})
	return w
}

// IsLine reports whether the music, apart from any labels, is one melody.
func (w *Work) IsLine() bool { return 10*len(w.melody()) >= 9*len(w.Notes) }

// FromPieces makes a set from pieces that have notes. A style with ten times
// the music is drawn about twice as often, so that the small ones are learned too.
func FromPieces(train, valid Shelf) (set Set) {
	set.Draw, set.Steps = drawFrom(train)
	if len(valid) == 0 {
		return set
	}
	draw, _ := drawFrom(valid)
	random := rand.New(rand.NewPCG(0, 0))
	for range min(8*len(valid), 400) {
		set.Valid = append(set.Valid, draw(random))
	}
	return set
}

func drawFrom(pieces Shelf) (draw func(*rand.Rand) *model.Example, steps int) {
	var byStyle [len(music.StyleNames)]Shelf
	var weights [len(music.StyleNames)]float64
	for _, piece := range pieces {
		style := piece.outline.Style
		byStyle[style] = append(byStyle[style], piece)
		weights[style] += float64(piece.steps)
		steps += int(piece.steps)
	}
	for style, size := range weights {
		weights[style] = math.Pow(size, 0.35)
	}
	return func(random *rand.Rand) *model.Example {
		for {
			works := byStyle[pick(random, weights[:]...)]
			if example := (take{works[random.IntN(len(works))].work(), random}).example(); len(example.Steps) > 0 {
				return example
			}
		}
	}, steps
}

// pick returns an index, each as often as its weight.
func pick(random *rand.Rand, weights ...float64) (chosen int) {
	var total float64
	for i, weight := range weights {
		if total += weight; weight > 0 && random.Float64()*total < weight {
			chosen = i
		}
	}
	return chosen
}
