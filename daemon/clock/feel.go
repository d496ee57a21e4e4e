package clock

import (
	"math"

	"continuo/model/music"
)

// feel decides whether the player divides the beat in three. It weighs where
// chords fall against how accurately the same player hits the beat itself, so
// that sloppy or dragging sixteenths do not pass for triplets.
type feel struct {
	ternary  bool
	evidence float64 // log odds for thirds
	lag      float64 // mean error on the beat, in beats
	scatter  float64 // mean squared error about that
	beats    float64 // how many chords were on the beat
}

// hear takes a chord's place in its beat, from 0 to 1.
func (f *feel) hear(phase float64) {
	const (
		onBeat, memory             = 0.16, 16
		tightest, assumed          = 0.025, 0.05 // standard deviations, in beats
		strongest, lowest, highest = 3.0, -3.0, 10.0
		enter, leave               = 8.0, 2.0
	)
	if miss := phase - math.Round(phase); math.Abs(miss) < onBeat {
		f.beats = min(f.beats+1, memory)
		f.scatter += ((miss-f.lag)*(miss-f.lag) - f.scatter) / f.beats
		f.lag += (miss - f.lag) / (f.beats + 1)
		return
	}
	phase -= f.lag
	variance := max(tightest*tightest, (f.scatter*f.beats+assumed*assumed)/(f.beats+1))
	quarters := phase - clamp(nearestMultiple(phase, 1.0/4), 1.0/4, 3.0/4)
	thirds := phase - clamp(nearestMultiple(phase, 1.0/3), 1.0/3, 2.0/3)
	// The handicap is for the straight player's benefit of the doubt.
	const handicap = 0.5
	odds := clamp((quarters*quarters-thirds*thirds)/(2*variance)-handicap, -strongest, strongest)
	f.evidence = clamp(f.evidence+odds, lowest, highest)
	f.ternary = f.evidence >= enter || f.ternary && f.evidence > leave
}

// phase returns where in its beat a step sounds, given the swing setting.
func (f *feel) phase(step music.Step, swing float64) float64 {
	const heardOnLastStep = 0.625
	late := swing / 100
	if swing == 0 {
		late = 0.5
		if f.ternary {
			late = 2.0 / 3
		}
	}
	if f.ternary && late >= heardOnLastStep {
		// The player's late eighths are heard on step 3, so that is where the model writes its own.
		return [...]float64{0, late / 2, late * 3 / 4, late}[step]
	}
	return [...]float64{0, late / 2, late, (1 + late) / 2}[step]
}
