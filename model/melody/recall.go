package melody

import "continuo/model/music"

// memorySize is how many of the player's notes a listener remembers.
const memorySize = 512

// The ways in which the latest notes can resemble an earlier passage.
const (
	byPitch    = iota // the same notes
	byInterval        // the same notes, transposed
	byShape           // the same steps and leaps give or take a semitone, as in a sequence within a key
	likenesses
)

// alignment says how well the latest notes match the passage that ends at one remembered note.
type alignment struct {
	run [likenesses]uint8 // notes matched in a row
	// Fading counts of matched pitches and intervals, which survive a varied note.
	near, far, moved float32
}

// memory holds the player's latest notes, oldest first, and aligns the present with each of them.
type memory struct {
	count      int
	pitches    [memorySize]int8
	steps      [memorySize]int8 // from the note before, or noStep
	alignments [memorySize]alignment
}

const noStep = -128

// advance moves every alignment on by one note.
func (m *memory) advance(p music.Pitch, step int) {
	const floor = 1e-9 // keeps the fading counts from turning subnormal and slow
	for i := m.count - 1; i >= 0; i-- {
		before, now := &unaligned, &m.alignments[i]
		if i > 0 {
			before = &m.alignments[i-1]
		}
		*now = alignment{}
		now.near, now.far, now.moved = 0.7*before.near+floor, 0.9*before.far+floor, 0.75*before.moved+floor
		if music.Pitch(m.pitches[i]) == p {
			now.run[byPitch] = min(before.run[byPitch], 100) + 1
			now.near++
			now.far++
		}
		then := int(m.steps[i])
		if max(then-step, step-then) > 1 || then == noStep || step == noStep {
			continue
		}
		if then == step {
			now.run[byInterval] = min(before.run[byInterval], 100) + 1
			now.moved += 0.4
		}
		if then == step || then*step > 0 {
			now.run[byShape] = min(before.run[byShape], 100) + 1
			now.moved += 0.6
		}
	}
}

var unaligned alignment

// store remembers a note, forgetting the oldest if there is no room.
func (m *memory) store(p music.Pitch, step int) {
	if m.count == memorySize {
		copy(m.pitches[:], m.pitches[1:])
		copy(m.steps[:], m.steps[1:])
		copy(m.alignments[:], m.alignments[1:])
		m.count--
	}
	m.pitches[m.count], m.steps[m.count], m.alignments[m.count] = int8(p), int8(step), alignment{}
	m.count++
}

// The soft votes of a recollection.
const (
	nearVote = iota
	farVote
	movedVote
	votes
)

// evidence is what the memory says for one next pitch.
type evidence struct {
	longest [likenesses]uint8 // the best match that led to it
	age     int               // notes since the latest best match by pitch
	after   [3]float32        // times it followed the last one, two and three pitches
	vote    [votes]float32
	latest  bool // it followed the last pitch the last time
}

// recollection is what followed the passages that the present resembles.
type recollection struct {
	of      [128]evidence
	longest [likenesses]uint8
	after   [3]float32
	vote    [votes]float32
}

// recall lets each remembered note speak for itself, and for its interval taken from the last pitch.
func (m *memory) recall(r *recollection, last music.Pitch) {
	*r = recollection{}
	var latest *evidence
	for i := 1; i < m.count; i++ {
		a, same := &m.alignments[i-1], &r.of[m.pitches[i]]
		if run := a.run[byPitch]; run > 0 {
			latest = same
			if run >= same.longest[byPitch] {
				same.longest[byPitch], same.age = run, m.count-i
			}
			r.longest[byPitch] = max(r.longest[byPitch], run)
			for order := range min(int(run), len(r.after)) {
				same.after[order]++
				r.after[order]++
			}
		}
		r.cast(same, nearVote, a.near*0.5)
		r.cast(same, farVote, a.far*0.25)
		if p := last + music.Pitch(m.steps[i]); p >= 0 && p < 128 {
			moved := &r.of[p]
			r.cast(moved, movedVote, a.moved*0.4)
			for like := byInterval; like <= byShape; like++ {
				moved.longest[like] = max(moved.longest[like], a.run[like])
				r.longest[like] = max(r.longest[like], a.run[like])
			}
		}
	}
	if latest != nil {
		latest.latest = true
	}
}

// cast adds a vote that grows steeply with the quality of the match.
func (r *recollection) cast(e *evidence, kind int, quality float32) {
	weight := 1 + quality
	weight *= weight
	weight *= weight
	weight = weight*weight - 1
	e.vote[kind] += weight
	r.vote[kind] += weight
}
