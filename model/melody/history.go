package melody

import (
	"continuo/model/melody/ngram"
	"continuo/model/music"
)

// recentNotes is how many of the latest notes are kept in order.
const recentNotes = 12

// history is all that a listener knows of the line so far. It is a plain value of fixed size.
type history struct {
	notes int
	// The latest pitches and the steps that led to them, newest last.
	pitches, steps [recentNotes]ngram.Symbol
	first          music.Pitch
	centre         float32      // a fading mean of the pitches
	weight         [128]float32 // a fading count of each pitch
	classWeight    [12]float32
	total          float32
	heardAt        [128]int // the value of notes just after each pitch was last played
	classHeardAt   [12]int
	key            music.KeyFinder
	memory         memory
}

const (
	fade = 0.98 // of the counts, at each note
	// horizon is the number of notes after which a pitch no longer counts as in use.
	horizon = 96
)

// back returns the pitch that many notes ago, from 1.
func (h *history) back(notes int) music.Pitch { return music.Pitch(h.pitches[recentNotes-notes]) }

// inUse reports whether the pitch was played lately.
func (h *history) inUse(p music.Pitch) bool {
	return h.heardAt[p] > 0 && h.notes-h.heardAt[p] < horizon
}

// add moves on by one note, which is stored for recall if remember is set.
func (h *history) add(p music.Pitch, remember bool) {
	step := noStep
	if h.notes > 0 {
		step = int(p - h.back(1))
	} else {
		h.first = p
	}
	h.memory.advance(p, step)
	if remember {
		h.memory.store(p, step)
	}
	copy(h.pitches[:], h.pitches[1:])
	copy(h.steps[:], h.steps[1:])
	h.pitches[recentNotes-1], h.steps[recentNotes-1] = ngram.Symbol(p), ngram.Symbol(step)
	h.notes++
	h.heardAt[p], h.classHeardAt[p.Class()] = h.notes, h.notes
	fadeAll(h.weight[:])
	fadeAll(h.classWeight[:])
	h.weight[p]++
	h.classWeight[p.Class()]++
	h.total = h.total*fade + 1
	h.centre += (float32(p) - h.centre) / h.total
	h.key.Hear(music.KeysOf(p), fade)
}

// fadeAll drops a count once it is negligible, long before it would turn subnormal and slow.
func fadeAll(counts []float32) {
	for i, count := range counts {
		if count < 0.02 {
			count = 0
		}
		counts[i] = count * fade
	}
}
