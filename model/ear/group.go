package ear

import (
	"math"
	"time"

	"continuo/model/music"
)

const (
	// together is the longest gap within a sequenced chord: a MIDI cable takes a millisecond for each note.
	together = 1200 * time.Microsecond
	// longestGather bounds a chord's wait from its first note, unless a longer gap is asked for.
	longestGather = 50 * time.Millisecond
	// Never is the deadline of something that is not going to happen.
	Never = time.Duration(math.MaxInt64)
)

// Group is keys that were struck as one.
type Group struct {
	First, Last time.Duration
	Keys        music.Keys
	Melody      music.Keys // those of Keys that are the tune
	Sounding    music.Keys // the whole harmony, Keys included
}

// Grouper gathers a chord's notes as they arrive, and tells the melody from the
// rest. The zero value takes only simultaneous notes for a chord.
type Grouper struct {
	Gather time.Duration // the longest gap within a chord
	Split  music.Pitch   // melody is every key above this one; 0 tracks the top line
	// Eager closes a chord as soon as it is as large as the last two were.
	Eager bool

	open     Group
	ragged   bool // the open group's notes did not come together
	hurried  bool
	exact    bool // chords have been arriving all at once, as a sequencer's do
	lastSize [2]int
	line     line
}

// Press adds a key. Close the open group first if its deadline has passed.
func (g *Grouper) Press(at time.Duration, p music.Pitch) {
	if gap := at - g.open.Last; gap > together && gap < longestGather && g.open.First > 0 {
		g.exact = false
	}
	if g.open.Keys.Empty() {
		g.open.First, g.ragged, g.hurried = at, false, false
	} else if at-g.open.Last > together {
		g.ragged = true
	}
	g.open.Keys, g.open.Last = g.open.Keys.With(p), at
}

// Pending returns the keys of the open group.
func (g *Grouper) Pending() music.Keys { return g.open.Keys }

// Hurry says that nothing is gained by waiting for more of the open group.
func (g *Grouper) Hurry() { g.hurried = true }

// Prompt reports whether the open group only waits for notes that come at the same instant.
func (g *Grouper) Prompt() bool {
	size := g.open.Keys.Count()
	usual := g.Eager && g.lastSize[1] > 0 && size >= max(g.lastSize[0], g.lastSize[1])
	return g.hurried || usual || g.Gather <= together || !g.ragged && (g.exact || size >= 3)
}

// Deadline returns when the open group is complete.
func (g *Grouper) Deadline() time.Duration {
	switch {
	case g.open.Keys.Empty():
		return Never
	case g.Prompt():
		return min(g.open.Last+together, g.open.First+longestGather)
	}
	return min(g.open.Last+g.Gather, g.open.First+max(longestGather, g.Gather))
}

// Close ends the open group.
func (g *Grouper) Close(e *Ear) Group {
	group := g.open
	g.open.Keys = music.Keys{}
	if size := group.Keys.Count(); size >= 3 {
		g.exact, g.lastSize = !g.ragged, [2]int{size, g.lastSize[0]}
	}
	group.Sounding = e.Sounding().Or(group.Keys)
	if g.Split > 0 {
		group.Melody = group.Keys.Above(g.Split)
	} else if g.line.continuesIn(group.Keys, group.Last, e.Held()) {
		group.Melody = music.KeysOf(group.Keys.Highest())
		g.line.take(group)
	}
	return group
}

// SurelyMelody reports whether the key just pressed is the tune, without waiting for the rest of its chord.
func (g *Grouper) SurelyMelody(p music.Pitch, e *Ear) bool {
	if g.Split > 0 {
		return p > g.Split
	}
	// Over block chords, a note a third below the last top one is as likely an inner voice.
	reach := music.Pitch(2)
	if g.line.alone > 0 {
		reach = 7
	}
	return p == g.open.Keys.Highest() && p >= g.line.last()-reach && g.line.continuesIn(music.KeysOf(p), g.open.Last, e.Held())
}

// line tracks the top line.
type line struct {
	pitch    music.Pitch // 0 until there is one
	register float32
	at       time.Duration
	alone    int // counts down from the last melody note that came with no chord
}

func (l *line) last() music.Pitch {
	if l.pitch == 0 {
		return 71
	}
	return l.pitch
}

// continuesIn reports whether the top of some keys carries the line on.
func (l *line) continuesIn(keys music.Keys, at time.Duration, held music.Keys) bool {
	const (
		lowestTune = 53 // a lone note under this is a bass
		farBelow   = 10
		legatoLeap = 7 // a note within this of a held melody note may be the next, played legato
		longRest   = 2500 * time.Millisecond
	)
	top := keys.Highest()
	switch {
	case held.Has(l.pitch) && top < l.pitch-legatoLeap:
		return false
	case keys.Classes().Count() == 1 && top < lowestTune && top < l.last()-5:
		return false
	}
	return l.pitch == 0 || float32(top) >= l.register-farBelow || at-l.at > longRest
}

func (l *line) take(group Group) {
	top := group.Keys.Highest()
	if l.pitch == 0 {
		l.register = float32(top)
	}
	l.pitch, l.at, l.register = top, group.Last, l.register+0.3*(float32(top)-l.register)
	if l.alone--; group.Keys.Count() <= 2 {
		l.alone = 4
	}
}
