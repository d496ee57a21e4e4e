package harmony

import "continuo/model/music"

// Beat says where a group falls, when a clock says so.
type Beat struct {
	Clocked  bool
	Step     music.Step // which always counts on
	Position music.Step // which goes back with a DAW's loop
	Bar      music.Step
}

// played is a passage that is over, or the one in progress.
type played struct {
	Passage
	Beat
	to   music.Chord
	roll uint64 // which reroll chose it
	run  int    // how many passages up to this one matched the latest ones
}

const remembered = 256

// loop notices when the player repeats a run of chords, whether the DAW jumps
// back or a clip cycles while the song runs on.
type loop struct {
	passages [remembered]played
	count    int
	echo     int // the earlier passage that the latest one repeats, or -1
}

func (l *loop) clear() { l.count, l.echo = 0, -1 }

func (l *loop) at(i int) *played { return &l.passages[i%remembered] }

func (l *loop) latest() *played { return l.at(l.count - 1) }

func (l *loop) oldest() int { return max(0, l.count-remembered+1) }

// add starts a passage, and finds the earlier one with the longest matching run up to it.
func (l *loop) add(p played) {
	l.echo = -1
	best := 0
	for i := l.count - 1; i >= l.oldest(); i-- {
		earlier := l.at(i)
		earlier.run = 0
		inStep := !p.Clocked || !earlier.Clocked || (p.Step-earlier.Step).Mod(p.Bar) == 0 || p.Position == earlier.Position
		if !inStep || !earlier.couldBe(&p.Passage) {
			continue
		}
		if earlier.run = 1; i > l.oldest() {
			earlier.run += min(l.at(i-1).run, 32)
		}
		score := 2 * earlier.run
		if earlier.run == i+1 {
			score++ // it matches all the way back to the first chord
		}
		if p.Clocked && earlier.Clocked && p.Position == earlier.Position {
			score += 100
		}
		if score > best {
			l.echo, best = i, score
		}
	}
	l.count++
	*l.latest() = p
}

// trusted reports whether the echo is more than one chord that happens to recur.
func (l *loop) trusted() bool {
	if l.echo < l.oldest() || !l.latest().Clocked {
		return false
	}
	return l.at(l.echo).run >= 2 || l.at(l.echo).Position == l.latest().Position
}

// due returns the passage that began at this point of the last pass, if there is one.
func (l *loop) due(now Beat) (index int, found bool) {
	if !now.Clocked || l.count == 0 || l.latest().Step == now.Step {
		return 0, false
	}
	if l.trusted() && l.at(l.echo+1).Step-l.at(l.echo).Step == now.Step-l.latest().Step {
		return l.echo + 1, true
	}
	for i := l.count - 1; i >= l.oldest(); i-- {
		if earlier := l.at(i); earlier.Clocked && earlier.Position == now.Position {
			return i, true
		}
	}
	return 0, false
}

func (p *Passage) holds(keys music.Keys) bool { return keys.Minus(p.Keys).Minus(p.Melody).Empty() }

// couldBe reports whether a later passage, which may have only begun, is this one again.
func (p *Passage) couldBe(later *Passage) bool {
	return p.bass.Class() == later.bass.Class() && (p.Chord == later.Chord || later.guess && later.Keys.Classes()&^p.Chord.Tones() == 0)
}
