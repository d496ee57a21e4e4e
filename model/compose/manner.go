package compose

import (
	"math"

	"continuo/model/music"
)

// manner is how the player played, which an answer matches.
type manner struct {
	density   float64 // note starts a step
	thickness float64 // note starts an onset
	fullness  float64 // keys sounding on a step
	// rhythm is, for each weight of step, the log of how much rarer than usual onsets were there; never above 0.
	rhythm            [weights]float32
	motion            float64 // see restlessness
	bottom, top, leap float64
	outside           float64 // the share of notes outside the scale
	scale             music.Classes
	span              music.Keys
	voices            int
	fullest           music.Keys // a recent frame with the most voices
	beats             [promptSteps]uint64
}

// study reads a prompt. With no prompt, the manner is that of plain piano music in the key.
func (m *manner) study(p *Prompt, key music.Key) {
	*m = manner{density: 0.75, thickness: 2.5, fullness: 3, motion: 0.4, bottom: 48, top: 70, leap: 2, scale: key.Scale(), span: music.Span(40, 81), voices: 4, fullest: key.Chord().Voicing()}
	var all, recent texture
	var keys music.Keys
	var beat [music.StepsPerBeat]music.Frame
	var sizes [16]int
	var chances, onsets [weights]float64
	for i := range p.Len() {
		frame, place := p.At(i)
		if chances[weightOf(place)]++; !frame.Struck.Empty() {
			onsets[weightOf(place)]++
		}
		if all.add(frame); i >= p.Len()-promptSteps/2 {
			recent.add(frame)
		}
		keys = keys.Or(frame.Sounding)
		if size := frame.Sounding.Count(); size > 0 {
			sizes[min(size, len(sizes)-1)]++
		}
		if !frame.Struck.Empty() && (all.onsets == 1 || frame.Sounding.Count() >= min(m.fullest.Count(), 4)) {
			m.fullest = frame.Sounding
		}
		copy(beat[:], beat[1:])
		beat[len(beat)-1] = frame
		m.beats[i] = BeatHash(beat[:])
	}
	if all.starts == 0 {
		return
	}
	if recent.onsets < 4 {
		recent = all
	}
	// A phrase stops at its last release, so round it up to a half bar; and notes sent all at once are no measure of pace.
	steps := max(8*math.Ceil(recent.steps/8), 8)
	m.thickness, m.leap = recent.starts/recent.onsets, recent.leaps/recent.onsets
	m.bottom, m.top = recent.bottom/recent.filled, recent.top/recent.filled
	m.fullness = recent.sounding / recent.steps
	m.studyMotion(p)
	for weight := offBeat; weight < weights; weight++ {
		const usual = 0.25
		m.rhythm[weight] = float32(min(0, math.Log((onsets[weight]+usual)/(usual*(chances[weight]+1)))))
	}
	m.density = max(recent.starts/steps, m.thickness/32)
	for class := range key.Scale().All() {
		all.classes[class] += 1e-3 // the key breaks ties between signatures
	}
	m.scale = Scale(&all.classes)
	m.outside = max(0, 1-all.within(m.scale)/all.starts)
	margin := max(3, (14-(keys.Highest()-keys.Lowest()))/2)
	m.span = music.Span(keys.Lowest()-margin, keys.Highest()+margin)

	// A line's legato overlaps a little, so ignore the thickest few frames.
	sounding := 0
	for _, count := range sizes {
		sounding += count
	}
	m.voices = len(sizes) - 1
	for thicker := sizes[m.voices]; m.voices > 1 && 25*thicker <= sounding; thicker += sizes[m.voices] {
		m.voices--
	}
	if m.thickness < 1.1 && 4*sizes[1] >= 3*sounding {
		m.voices, m.fullest = 1, music.KeysOf(m.fullest.Highest())
	}
}

// studyMotion compares each sixteen steps with the next, back from the end.
func (m *manner) studyMotion(p *Prompt) {
	const stretch = 16
	var pair [2 * stretch]music.Frame
	for n := 1; (n+1)*stretch <= p.Len(); n++ {
		for i := range pair {
			pair[i], _ = p.At(p.Len() - (n+1)*stretch + i)
		}
		m.motion += (restlessness(pair[:stretch], pair[stretch:]) - m.motion) / float64(n+1)
	}
}

func (m *manner) played(hash uint64) bool {
	for _, beat := range &m.beats {
		if beat == hash {
			return hash != 0
		}
	}
	return false
}
