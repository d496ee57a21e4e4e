package compose

import "continuo/model/music"

// Touch follows how hard the player strikes the tune and the rest. The zero value is mezzo-forte.
type Touch struct {
	level [2]float32
	notes [2]float32
}

func voice(melody bool) int {
	if melody {
		return 1
	}
	return 0
}

// Hear takes one note.
func (t *Touch) Hear(velocity uint8, melody bool) {
	v := voice(melody)
	t.notes[v] = min(t.notes[v]+1, 12)
	t.level[v] += (float32(velocity) - t.level[v]) / t.notes[v]
	t.notes[1-v] *= 0.97 // a voice that has rested is soon brought up to date
}

// Velocity returns how hard to strike a note: as the player does, leaning on the strong beats.
func (t *Touch) Velocity(melody bool, place music.Place, scale float32) uint8 {
	level := float32(80)
	if v := voice(melody); t.notes[v] > 0.5 {
		level = t.level[v]
	} else if t.notes[1-v] > 0 {
		level = t.level[1-v]
	}
	switch {
	case place.Downbeat():
		level *= 1.06
	case place.Pulse > 0 && !place.OnPulse():
		level *= 0.94
	}
	return uint8(min(max(level*scale+0.5, 1), 127))
}
