package melody

import (
	"math"
	"math/bits"

	"continuo/model/kernel"
	"continuo/model/music"
)

// feature is a run of rows in the network's input table. Their order and sizes are part of the file format.
type feature struct{ first, size int32 }

// fixedRows counts the rows declared below. Those of each origin follow them.
var fixedRows int32

func rows(size int32) feature {
	fixedRows += size
	return feature{fixedRows - size, size}
}

func rowsFor(count int, size int32) []feature {
	all := make([]feature, count)
	for i := range all {
		all[i] = rows(size)
	}
	return all
}

const (
	lags    = 8  // notes back that a candidate is measured against
	scales  = 10 // values of magnitude
	pairing = 7  // the widest interval that is told apart within a pair of them
)

// What describes the moment.
var (
	position     = rows(2 * scales)
	lastSteps    = rowsFor(3, 25)
	lastDegree   = rows(24)
	bestMatch    = rowsFor(likenesses, scales)
	voteWeight   = rows(votes)
	knownContext = rowsFor(shelves, 12)
)

// What describes a candidate for the next pitch.
var (
	elsewhere   = rows(2)
	absolute    = rows(128)
	class       = rows(12)
	interval    = rows(49)
	fromEarlier = rowsFor(lags-1, 27)
	stepPair    = rows((2*pairing + 1) * (2*pairing + 1))
	fromFirst   = rows(31)
	fromCentre  = rows(33)
	fromTop     = rows(21)
	fromBottom  = rows(21)
	degree      = rows(24)
	pitchAge    = rows(2 * scales)
	classAge    = rows(scales)
	pitchShare  = rows(5)
	classShare  = rows(12)
	matched     = rowsFor(likenesses, 2*scales)
	matchAge    = rows(scales)
	followed    = rows(7)
	voted       = rows(2 * votes)
	advised     = rows(2 * shelves)
	advisedBy   = rowsFor(shelves, 24)
)

// originRows is one row for the origin and one for each pitch class within it.
const originRows = 13

// question is the network's input for one note: rows that describe the moment,
// then rows for each candidate. The last candidate stands for all other pitches.
type question struct {
	entries    []kernel.Entry
	ends       []int32 // of the moment's entries, then of each candidate's
	candidates []music.Pitch
}

const (
	// maxCandidates bounds the time that one prediction takes.
	maxCandidates = 50
	maxEntries    = 72 * (maxCandidates + 2)
)

func newQuestion() question {
	return question{make([]kernel.Entry, 0, maxEntries), make([]int32, 0, maxCandidates+2), make([]music.Pitch, 0, maxCandidates)}
}

// part returns the moment's entries for 0, and a candidate's from 1.
func (q *question) part(i int) []kernel.Entry {
	if i == 0 {
		return q.entries[:q.ends[0]]
	}
	return q.entries[q.ends[i-1]:q.ends[i]]
}

func (q *question) endPart() { q.ends = append(q.ends, int32(len(q.entries))) }

// set turns on a feature's row, or the nearest that it has.
func (q *question) set(f feature, row int) { q.put(f, min(max(row, 0), int(f.size)-1), 1) }

// setSigned is set for a feature whose middle row means zero.
func (q *question) setSigned(f feature, value music.Pitch) { q.set(f, int(value)+int(f.size)/2) }

func (q *question) put(f feature, row int, value float32) {
	if value != 0 {
		q.entries = append(q.entries, kernel.Entry{Row: f.first + int32(row), Value: value})
	}
}

// magnitude buckets a count: 0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15, 16-23 and so on.
func magnitude(n int) int {
	if n < 4 {
		return n
	}
	length := bits.Len(uint(n))
	return 2*length - 2 + n>>(length-2)&1
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// roughLog2 is exact at powers of two and straight between them.
func roughLog2(x float32) float32 { return float32(math.Float32bits(x))/(1<<23) - 127 }

// asker turns a history into questions. Without a library, every feature but the
// first note's is relative, so a line gets the same answers in every key.
type asker struct {
	question
	shelf  *shelf // nil without a library
	origin int

	recalled    recollection
	advice      [shelves]advice
	key         music.Key
	from        music.Pitch // the middle of the candidates
	top, bottom music.Pitch
	classShares [12]float32
}

func (a *asker) ask(h *history) {
	a.entries, a.ends, a.candidates = a.entries[:0], a.ends[:0], a.candidates[:0]
	a.chooseCandidates(h)
	a.describeMoment(h)
	a.endPart()
	for _, p := range a.candidates {
		if a.shelf != nil {
			a.describeInLibrary(p)
		}
		if h.notes == 0 || a.shelf != nil {
			a.set(absolute, int(p))
			a.set(class, int(p.Class()))
		}
		if h.notes > 0 {
			a.describeMotion(h, p)
			a.describeUse(h, p)
			a.describeRecall(&a.recalled.of[p])
		}
		a.endPart()
	}
	a.set(elsewhere, h.notes)
	a.endPart()
}

// chooseCandidates takes the pitches within an octave, then the nearest others that are in use.
func (a *asker) chooseCandidates(h *history) {
	from, reach := h.back(1), music.Pitch(12)
	if h.notes == 0 {
		from, reach = 66, 22
	}
	a.from, a.top, a.bottom = from, from, from
	for p := max(from-reach, 0); p <= min(from+reach, 127); p++ {
		a.candidates = append(a.candidates, p)
	}
	for distance := music.Pitch(1); distance < 128; distance++ {
		for _, p := range [2]music.Pitch{from - distance, from + distance} {
			if p < 0 || p > 127 || !h.inUse(p) {
				continue
			}
			a.top, a.bottom = max(a.top, p), min(a.bottom, p)
			if distance > reach && len(a.candidates) < maxCandidates {
				a.candidates = append(a.candidates, p)
			}
		}
	}
}

func (a *asker) describeMoment(h *history) {
	a.set(position, min(magnitude(h.notes), 14))
	if a.shelf != nil {
		a.put(a.originFeature(), 12, 1)
		for which := range shelves {
			a.shelf.consult(&a.advice[which], which, h)
			a.set(knownContext[which], a.advice[which].known)
		}
	}
	if h.notes == 0 {
		return
	}
	for i, f := range lastSteps[:min(len(lastSteps), h.notes-1)] {
		a.setSigned(f, h.back(i+1)-h.back(i+2))
	}
	a.key = h.key.Key()
	a.set(lastDegree, a.degreeOf(h.back(1)))
	for c, weight := range h.classWeight {
		a.classShares[c] = 2 * root(weight/(h.total+2))
	}
	h.memory.recall(&a.recalled, h.back(1))
	for like, f := range bestMatch {
		a.set(f, magnitude(int(a.recalled.longest[like])))
	}
	for kind, weight := range a.recalled.vote {
		a.put(voteWeight, kind, roughLog2(1+weight)/8)
	}
}

func (a *asker) originFeature() feature {
	return feature{fixedRows + int32(a.origin)*originRows, originRows}
}

func (a *asker) degreeOf(p music.Pitch) int {
	if a.key.Minor {
		return 12 + p.Class().Above(a.key.Tonic)
	}
	return p.Class().Above(a.key.Tonic)
}

// describeMotion places a candidate against the latest notes and the line's range.
func (a *asker) describeMotion(h *history, p music.Pitch) {
	step := p - h.back(1)
	a.setSigned(interval, step)
	for i, f := range fromEarlier[:min(lags, h.notes)-1] {
		a.setSigned(f, p-h.back(i+2))
	}
	if before := h.back(1) - h.back(2); h.notes > 1 && max(step, -step, before, -before) <= pairing {
		a.setSigned(stepPair, step*(2*pairing+1)+before)
	}
	if h.notes < horizon {
		a.setSigned(fromFirst, p-h.first)
	}
	a.setSigned(fromCentre, p-music.Pitch(h.centre+0.501))
	a.set(fromTop, int(a.top-p)+6)
	a.set(fromBottom, int(p-a.bottom)+6)
}

// describeUse says how much, and how lately, a candidate and the pitches around it were played.
func (a *asker) describeUse(h *history, p music.Pitch) {
	a.set(degree, a.degreeOf(p))
	c := int(p.Class())
	if h.inUse(p) {
		a.set(pitchAge, magnitude(h.notes-h.heardAt[p]))
	}
	if at := h.classHeardAt[c]; at > 0 && h.notes-at < horizon {
		a.set(classAge, magnitude(h.notes-at))
	}
	for near := max(p-2, 0); near <= min(p+2, 127); near++ {
		a.put(pitchShare, int(near-p)+2, 2*root(h.weight[near]/(h.total+2)))
	}
	for above := range 12 {
		a.put(classShare, above, a.classShares[(c+above)%12])
	}
}

func (a *asker) describeRecall(e *evidence) {
	all := &a.recalled
	for like, run := range e.longest {
		if run == 0 {
			continue
		}
		row := min(magnitude(int(run)), scales-1)
		if run == all.longest[like] {
			row += scales
		}
		a.set(matched[like], row)
	}
	if e.age > 0 {
		a.set(matchAge, magnitude(e.age)-3)
	}
	for order, count := range e.after {
		a.put(followed, 2*order, 2*count/(all.after[order]+0.5))
		a.put(followed, 2*order+1, roughLog2(1+count)/2)
	}
	if e.latest {
		a.set(followed, 6)
	}
	for kind, weight := range e.vote {
		a.put(voted, 2*kind, 3*weight/(all.vote[kind]+4))
		a.put(voted, 2*kind+1, roughLog2(1+weight)/6)
	}
}

func (a *asker) describeInLibrary(p music.Pitch) {
	a.put(a.originFeature(), int(p.Class()), 1)
	for which := range a.advice {
		advice := &a.advice[which]
		orders := int(advice.orders[p])
		if orders == 0 {
			continue
		}
		a.put(advised, 2*which, 2*root(advice.chance[p]))
		a.put(advised, 2*which+1, roughLog2(1+1000*advice.chance[p])/5)
		if orders == advice.known {
			orders += 12
		}
		a.set(advisedBy[which], orders)
	}
}
