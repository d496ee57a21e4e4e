package recall

import (
	"github.com/tphakala/simd/f32"

	"continuo/model/music"
)

// Votes is what followed the best matches, at each scale.
type Votes struct {
	Sure     [Scales]float32 // the best match's score, 0 to 1
	Sounding [music.PianoKeys][Scales]float32
	Struck   [music.PianoKeys]float32 // at the middle scale
	// Ahead is each pitch class's share of the next beat, and of the two after
	// it, if the music goes on as it did after the best long match.
	Ahead [2][12]float32
	Names [Scales][music.Symbols]float32
}

// Vote counts the votes, and those for Names only if named.
func (m *Match) Vote(memory *Memory, votes *Votes, named bool) {
	*votes = Votes{}
	if m.length == 0 {
		return
	}
	var weight [Scales][]float32
	for s := range Scales {
		score := m.score[s][:m.length]
		weight[s], votes.Sure[s] = m.weight[s][:m.length], f32.Max(score)
		f32.Affine(weight[s], score, sharpness[s], -sharpness[s]*votes.Sure[s])
		f32.ExpInPlace(weight[s])
		f32.Scale(weight[s], weight[s], 1/f32.Sum(weight[s]))
	}
	m.voteForKeys(memory, votes, weight)
	m.lookAhead(memory, votes)
	if !named {
		return
	}
	for i := max(0, memory.oldest()-m.oldest); i < m.length; i++ {
		if name := memory.followers[(m.oldest+i)%Capacity].name; name >= 0 {
			for s := range Scales {
				votes.Names[s][name] += weight[s][i]
			}
		}
	}
}

func (m *Match) voteForKeys(memory *Memory, votes *Votes, weight [Scales][]float32) {
	running, short, middle, long := m.running[1:][:m.length], weight[0][:m.length], weight[1][:m.length], weight[2][:m.length]
	var a, b, c float32
	for i := range running {
		a, b, c = a+short[i], b+middle[i], c+long[i]
		sums := &running[i]
		sums[0], sums[1], sums[2] = a, b, c
	}
	running, oldest, length := m.running, uint32(m.oldest), int32(m.length)
	for i := memory.firstNote; i < memory.nextNote; i++ {
		n := &memory.notes[uint(i)%noteCapacity]
		start, end := int32(n.start-oldest), min(int32(n.end-oldest), length)
		if end <= 0 || start >= length {
			continue
		}
		if n.struck && start >= 0 {
			votes.Struck[n.key] += middle[start]
		}
		before, after, vote := &running[max(start, 0)], &running[end], &votes.Sounding[n.key]
		vote[0] += after[0] - before[0]
		vote[1] += after[1] - before[1]
		vote[2] += after[2] - before[2]
	}
}

func (m *Match) lookAhead(memory *Memory, votes *Votes) {
	best := m.oldest + f32.MaxIdx(m.score[Scales-1][:m.length])
	for ahead := range min(3*music.StepsPerBeat, m.oldest+m.length-best) {
		horizon := min(ahead/music.StepsPerBeat, 1)
		for class := range memory.followers[(best+ahead)%Capacity].classes.All() {
			votes.Ahead[horizon][class] += 1 / float32(music.StepsPerBeat*(horizon+1))
		}
	}
}
