package lanes

import (
	"math"
	"math/bits"

	"continuo/model/kernel"
	"continuo/model/music"
	"continuo/model/recall"
)

// What a key sees of earlier steps: rows of the key head's table.
const (
	biasRow      = 0
	nearRow      = biasRow + piano           // the keys around it in each of the last four steps
	lagRow       = nearRow + 25 + 15 + 5 + 5 // itself, at each of lags
	usageRow     = lagRow + int32(len(lags))
	belowRow     = usageRow + 5
	voteRow      = belowRow + 1 // each scale's vote: plain, times sure, times sure⁴, and summed from below
	struckLagRow = voteRow + 4*recall.Scales
	struckVote   = struckLagRow + int32(len(struckLags))
	heldForRow   = struckVote + 2
)

// What it sees of the keys already chosen above it.
const (
	aboveRow       = heldForRow + 17
	classAboveRow  = aboveRow + 24
	countRow       = classAboveRow + 12
	countChangeRow = countRow + 8
	startedRow     = countChangeRow + 5
	endedRow       = startedRow + 1
	missedVoteRow  = endedRow + 1
	struckAboveRow = missedVoteRow + recall.Scales
	heldAboveRow   = struckAboveRow + 1
	keyRows        = heldAboveRow + 1
)

var (
	reaches    = [...]int{12, 7, 2, 2}
	lags       = [...]int{5, 6, 7, 8, 12, 16, 24, 32}
	struckLags = [...]int{1, 2, 3, 4, 8, 16}
)

// inputs collects the sparse inputs of one key after another.
type inputs struct {
	entries    []kernel.Entry
	count      int
	start, end [piano]int
}

func newInputs() *inputs { return &inputs{entries: make([]kernel.Entry, piano*(keyRows-piano+1))} }

func (in *inputs) of(key int) []kernel.Entry { return in.entries[in.start[key]:in.end[key]] }

// add keeps an input that is not faint. It does not branch, since which are is hard to guess.
func add(entries []kernel.Entry, n int, row int32, value float32) int {
	entries[n] = kernel.Entry{Row: row, Value: value}
	return n + int(math.Float32bits(faint-value)>>31)
}

func addBits(entries []kernel.Entry, n int, row int32, set uint64) int {
	for ; set != 0; set &= set - 1 {
		entries[n] = kernel.Entry{Row: row + int32(bits.TrailingZeros64(set)), Value: 1}
		n++
	}
	return n
}

// fillPast lists each key's inputs from earlier steps.
func (in *inputs) fillPast(h *history, extras bool) {
	// Spread each earlier note over the keys that see it: far less work than each key looking around.
	var near, lagged [piano + 24]uint64
	offset := 0
	for lag, reach := range reaches {
		for p := range h.frames[lag].Sounding.All() {
			seenBy := near[int(p-music.LowestKey)+12-reach:][:2*reach+1]
			for i := range seenBy {
				seenBy[i] |= 1 << (offset + 2*reach - i)
			}
		}
		offset += 2*reach + 1
	}
	for i, lag := range lags {
		for p := range h.frames[lag-1].Sounding.All() {
			near[p-music.LowestKey+12] |= 1 << (offset + i)
		}
	}
	var usage [piano + 4]float32
	copy(usage[2:], h.usage[:])
	if extras {
		for i, lag := range struckLags {
			for p := range h.frames[lag-1].Struck.All() {
				lagged[p-music.LowestKey] |= 1 << i
			}
		}
		for p := range h.frames[0].Sounding.All() {
			lagged[p-music.LowestKey] |= 1 << (heldForRow - struckLagRow + int32(min(h.heldFor[p-music.LowestKey], 16)))
		}
	}

	var below float32
	var votesBelow [recall.Scales]float32
	entries, n, sure := in.entries, 0, &h.votes.Sure
	for key := range piano {
		in.start[key] = n
		n = add(entries, n, biasRow+int32(key), 1)
		n = addBits(entries, n, nearRow, near[key+12])
		n = addBits(entries, n, struckLagRow, lagged[key])
		if around := usage[key:][:5]; around[0]+around[1]+around[2]+around[3]+around[4] > 0 {
			for i, used := range around {
				n = add(entries, n, usageRow+int32(i), 3*used)
			}
		}
		below += float32(near[key+12]>>12&1) / 4
		n = add(entries, n, belowRow, below)
		for s, vote := range &h.votes.Sounding[key] {
			row := voteRow + 4*int32(s)
			if vote > faint {
				n = add(entries, n, row, vote)
				n = add(entries, n, row+1, vote*sure[s])
				n = add(entries, n, row+2, vote*sure[s]*sure[s]*sure[s]*sure[s])
				votesBelow[s] += vote / 4
			}
			n = add(entries, n, row+3, votesBelow[s])
		}
		if vote := h.votes.Struck[key]; extras && vote > faint {
			n = add(entries, n, struckVote, vote)
			n = add(entries, n, struckVote+1, vote*sure[1]*sure[1])
		}
		in.end[key] = n
	}
}

// above sums up the keys chosen so far, on the way down the piano.
type above struct {
	nearby           uint64 // bit 0 is the key just above
	classes          music.Classes
	classCount       [lanes]uint8
	count, lastCount int32
	started, ended   int32
	struck, held     int32
	missedVotes      [recall.Scales]float32
}

// pass moves below a key.
func (a *above) pass(key int, sounds, struck bool, h *history) {
	was := h.frames[0].Sounding.Has(pitchOf(key))
	a.nearby <<= 1
	if was {
		a.lastCount++
	}
	votes := &h.votes.Sounding[key]
	if !sounds {
		if was {
			a.ended++
		}
		a.missedVotes[0], a.missedVotes[1], a.missedVotes[2] = a.missedVotes[0]+votes[0], a.missedVotes[1]+votes[1], a.missedVotes[2]+votes[2]
		return
	}
	a.nearby |= 1
	a.classes = a.classes.With(music.Class(classOf[key]))
	a.classCount[classOf[key]]++
	a.count++
	if !was {
		a.started++
	}
	if struck || !was {
		a.struck++
	} else {
		a.held++
	}
	for s, vote := range votes {
		a.missedVotes[s] += 1 - vote
	}
}

// fillPresent lists one key's inputs from the keys above it.
func (in *inputs) fillPresent(key int, a *above, extras bool) {
	entries, n := in.entries, in.count
	in.start[key] = n
	n = addBits(entries, n, aboveRow, a.nearby&(1<<24-1))
	for classes := uint16(a.classes); classes != 0; classes &= classes - 1 {
		class := bits.TrailingZeros16(classes)
		entries[n] = kernel.Entry{Row: classAboveRow + int32(uint8(class+lanes-int(classOf[key]))%lanes), Value: float32(a.classCount[class])}
		n++
	}
	n = add(entries, n, countRow+min(a.count, 7), 1)
	n = add(entries, n, countChangeRow+min(max(a.count-a.lastCount, -2), 2)+2, 1)
	n = add(entries, n, startedRow, float32(min(a.started, 2))/2)
	n = add(entries, n, endedRow, float32(min(a.ended, 2))/2)
	for s, missed := range &a.missedVotes {
		if missed > 3 {
			missed = 3
		}
		n = add(entries, n, missedVoteRow+int32(s), missed/2)
	}
	if extras {
		n = add(entries, n, struckAboveRow, float32(min(a.struck, 2))/2)
		n = add(entries, n, heldAboveRow, float32(min(a.held, 2))/2)
	}
	in.end[key], in.count = n, n
}
