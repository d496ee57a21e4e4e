package engine

import (
	"slices"
	"testing"
	"time"

	"continuo/model/music"
)

func TestAPauseIsAnsweredOnTheGridAndSettlesAtABarLine(t *testing.T) {
	r := newRig(t)
	r.start()
	r.chords()
	end := r.time
	r.wait(8 * bar)
	notes := r.onsets(0)
	if len(notes) < 8 || (notes[0].At-end-bar).Abs() > ms {
		t.Fatalf("answered with %v", notes)
	}
	var final music.Keys
	for _, n := range notes {
		if offGrid(n.At, beat/4) > ms || n.Channel() != 1 || n.Data2 < 70 || n.Data2 > 90 || n.Pitch() < 36 || n.Pitch() > 74 {
			t.Errorf("played %v", n)
		}
		if n.At == notes[len(notes)-1].At {
			final = final.With(n.Pitch())
		}
	}
	if last := r.played[len(r.played)-1].At; offGrid(last, bar) > ms || last.Round(bar) != end+5*bar || !r.silent() {
		t.Errorf("it ended at %v", last)
	}
	if final.Classes() != music.Major.Tones() {
		t.Errorf("it ended on %v", final)
	}
}

func TestALineGetsALineAndChordsGetChords(t *testing.T) {
	thickness := func(play func(*rig)) (mean float64) {
		r := newRig(t)
		play(r)
		r.wait(8 * bar)
		notes := r.onsets(0)
		return float64(len(notes)) / float64(len(slices.CompactFunc(notes, func(a, b music.Event) bool { return a.At == b.At })))
	}
	if got := thickness((*rig).tune); got != 1 {
		t.Errorf("a line got %.2f notes at a time", got)
	}
	if got := thickness(func(r *rig) { r.hold(bar/2, progression[0]...); r.hold(bar/2, progression[3]...) }); !(got >= 2.5) {
		t.Errorf("two chords got %.2f notes at a time", got)
	}
}

func TestWithNoClockTheAnswerKeepsThePlayersTempo(t *testing.T) {
	const own = 640 * ms
	r := newRig(t)
	for range 3 {
		for _, chord := range progression {
			r.hold(own, chord...)
		}
	}
	r.wait(8 * bar)
	for _, n := range r.onsets(0)[:8] {
		if offGrid(n.At, own/4) > 15*ms {
			t.Errorf("played at %v", n.At)
		}
	}
}

func TestAPauseIgnoresThePedalAndAHeldChordIsOneToo(t *testing.T) {
	pedalled, held := newRig(t), newRig(t)
	pedalled.send(music.Control(0, music.ControlSustain, 127))
	pedalled.chords()
	held.chords()
	held.press(progression[0]...)
	pedalled.wait(2 * bar)
	held.wait(3 * bar)
	if len(pedalled.onsets(0)) == 0 || len(held.onsets(0)) == 0 {
		t.Errorf("%d notes under the pedal, %d over a held chord", len(pedalled.onsets(0)), len(held.onsets(0)))
	}
}

func TestYield(t *testing.T) {
	loudest := func(yield string) (velocity byte) {
		r := newRig(t, "yield="+yield)
		r.start()
		r.tune()
		r.wait(bar + beat)
		r.press(72)
		from := r.time
		r.wait(bar)
		for _, n := range r.onsets(from + ms) {
			velocity = max(velocity, n.Data2)
		}
		return velocity
	}
	if stop, duck, play := loudest("stop"), loudest("duck"), loudest("play"); stop != 0 || duck == 0 || duck > 55 || play < 70 {
		t.Errorf("stop %d, duck %d, play %d", stop, duck, play)
	}
}

func TestAClockedPartThatNeverPausesIsTradedWith(t *testing.T) {
	r := newRig(t, "bars=2")
	r.start()
	r.tune()
	r.tune()
	turns := map[time.Duration]bool{}
	for _, n := range r.onsets(0) {
		turns[(n.At+ms)/(2*bar)] = true
	}
	if !turns[1] || turns[0] || turns[2] || !turns[3] || offGrid(r.onsets(0)[0].At, bar) > ms {
		t.Errorf("it played in turns %v", turns)
	}
}

func TestManualWaitsForTheButton(t *testing.T) {
	r := newRig(t, "trigger=manual", "lock=on")
	r.start()
	r.tune()
	if r.wait(4 * bar); len(r.played) > 0 || r.Status().Activity != WaitingForButton {
		t.Fatalf("played %v", r.played)
	}
	answer := func() (pitches []music.Pitch) {
		from := r.time
		r.Answer(from)
		r.wait(6 * bar)
		for _, n := range r.onsets(from) {
			pitches = append(pitches, n.Pitch())
		}
		return pitches
	}
	first := answer()
	if len(first) == 0 || !slices.Equal(answer(), first) {
		t.Error("lock did not repeat the answer")
	}
	if r.Reroll(r.time); slices.Equal(answer(), first) {
		t.Error("reroll did not change it")
	}
}

func TestStopEndsEverythingAndALoopDoesNot(t *testing.T) {
	for _, mode := range []string{"continue", "accompany"} {
		r := newRig(t, "mode="+mode)
		r.start()
		r.tune()
		r.wait(bar)
		r.send(music.Message{Status: music.StatusStop}, music.Message{Status: music.StatusSongPosition}, music.Message{Status: music.StatusContinue})
		looped := r.time
		if r.wait(bar); len(r.onsets(looped+ms)) == 0 {
			t.Errorf("%s did not play on through a loop", mode)
		}
		r.hold(beat/2, 72)
		r.send(music.Message{Status: music.StatusStop})
		stopped := r.time
		if r.clocked = false; !r.silent() {
			t.Errorf("%s left notes on at Stop", mode)
		}
		if r.wait(4 * bar); len(r.onsets(stopped+ms)) > 0 {
			t.Errorf("%s played after Stop", mode)
		}
	}
}

func TestLimitsHoldInEveryModeAndFromTheNextNote(t *testing.T) {
	for _, mode := range []string{"continue", "reharmonise", "accompany"} {
		r := newRig(t, "mode="+mode, "keep=none", "bars=4", "trigger=bars")
		r.start()
		r.chords()
		r.wait(beat)
		r.set("key=E♭ major", "low=55", "high=79", "voices=2")
		from := r.time + ms
		r.wait(bar - beat)
		r.chords()
		r.tune()
		notes, together := r.onsets(from), map[time.Duration]int{}
		for _, n := range notes {
			if together[n.At]++; !r.Settings().Limits.Keys().Has(n.Pitch()) || together[n.At] > 2 {
				t.Errorf("%s played %v", mode, n)
			}
		}
		if len(notes) < 4 {
			t.Errorf("%s played %v", mode, notes)
		}
	}
}

func TestSwingAndOffsetMoveGeneratedNotes(t *testing.T) {
	r := newRig(t, "swing=66.667", "offset=-20")
	r.start()
	for range 4 {
		for _, p := range []music.Pitch{72, 74, 76, 79, 77, 76, 74, 71} {
			r.hold(beat/2, p)
		}
	}
	r.wait(6 * bar)
	swung := 0
	for _, n := range r.onsets(0) {
		if offGrid(n.At+20*ms, beat/6) > ms {
			t.Errorf("played at %v", n.At)
		} else if offGrid(n.At+20*ms-2*beat/3, beat) <= ms {
			swung++
		}
	}
	if swung < 4 {
		t.Errorf("%d swung eighths", swung)
	}
}
