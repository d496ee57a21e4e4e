package recall

import "continuo/model/music"

// Frozen is a match and its memory as a plain value, from which a GPU follows
// many futures that add nothing to the memory. Moments count from the oldest.
type Frozen struct {
	Length     int32
	Inherited  [Scales][Capacity]float32 // the score that each moment inherits at the next step
	Signatures [Capacity]music.Keys
	// The notes of a key are Notes[First[key]:First[key+1]].
	First [music.PianoKeys + 1]int32
	Notes [noteCapacity]FrozenNote
}

// FrozenNote spans the moments from Start up to End.
type FrozenNote struct {
	Start, End uint16
	Struck     bool
}

// Constants names what a GPU's kernels must know of recall.
func Constants() map[string]any {
	return map[string]any{"capacity": Capacity, "scales": Scales, "decay": decay, "sharpness": sharpness}
}

// Freeze fills f.
func (m *Match) Freeze(memory *Memory, f *Frozen) {
	oldest := memory.oldest()
	length, shift := memory.count-oldest, m.oldest+1-oldest
	f.Length = int32(length)
	copy(f.Signatures[:], memory.signatures[oldest%Capacity:][:length])
	for s := range Scales {
		clear(f.Inherited[s][:])
		if from, to := max(shift, 0), min(m.length+shift, length); to > from {
			copy(f.Inherited[s][from:to], m.score[s][from-shift:])
		}
	}

	clear(f.First[:])
	for i := memory.firstNote; i < memory.nextNote; i++ {
		f.First[memory.notes[i%noteCapacity].key]++
	}
	for key := range music.PianoKeys {
		f.First[key+1] += f.First[key]
	}
	for i := memory.nextNote - 1; i >= memory.firstNote; i-- {
		n := &memory.notes[i%noteCapacity]
		start, end := int32(n.start-uint32(oldest)), int32(n.end-uint32(oldest))
		f.First[n.key]--
		f.Notes[f.First[n.key]] = FrozenNote{uint16(max(start, 0)), uint16(max(end, 0)), n.struck && start >= 0}
	}
}
