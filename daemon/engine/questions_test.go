package engine

import (
	"slices"
	"testing"

	"continuo/model"
	"continuo/model/music"
)

func (r *rig) ask() []music.Note {
	point := r.Embed(music.KeysOf(60, 64, 67))
	r.Nearest(&point)
	r.Reharmonise(music.KeysOf(62, 66, 69))
	r.Predict(make([]Prediction, 5))
	r.NextFrame(&model.Chances{})
	c := r.Continue(8)
	for !c.Work() {
	}
	return c.Notes()
}

func TestQuestionsChangeNothing(t *testing.T) {
	asked, left := newRig(t), newRig(t)
	for _, r := range []*rig{asked, left} {
		r.start()
		r.chords()
		if r == asked {
			notes := slices.Clone(r.ask())
			if len(notes) == 0 || notes[len(notes)-1].End > 8 || !slices.Equal(notes, r.ask()) || len(r.played) > 0 {
				t.Errorf("planned %v", notes)
			}
		}
		r.wait(6 * bar)
	}
	if !slices.Equal(asked.played, left.played) {
		t.Error("asking changed the answer")
	}
}

func TestContinueWorksFromAnyHistory(t *testing.T) {
	for name, before := range map[string]func(*rig){
		"nothing": func(*rig) {},
		"heard":   func(r *rig) { r.Hear(0, music.KeysOf(progression[0]...)); r.Hear(0, music.KeysOf(progression[1]...)) },
		"held":    func(r *rig) { r.Hold(0, music.KeysOf(progression[0]...)); r.Hold(0, music.KeysOf(progression[1]...)) },
	} {
		r := newRig(t)
		if before(r); len(r.ask()) < 3 {
			t.Errorf("after %s: %v", name, r.ask())
		}
	}
}

func TestNearestInvertsEmbed(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"C", "F#m7", "Bb7", "Ebmaj7", "Bdim", "Gsus4"} {
		want, _ := music.ParseChord(name)
		point := r.Embed(want.Voicing())
		if got, keys := r.Nearest(&point); got != want || keys != want.Voicing() {
			t.Errorf("%s came back as %v %v", name, got, keys)
		}
	}
}

func TestALoopPlayedTwiceIsPredicted(t *testing.T) {
	r := newRig(t, "mode=suggest")
	loop := []music.Keys{music.KeysOf(60, 64, 67), music.KeysOf(56, 60, 63), music.KeysOf(62, 65, 69), music.KeysOf(54, 58, 61)}
	for i := range 12 {
		next := loop[i%4]
		if got := r.Predict(make([]Prediction, 3)); i >= 8 && got[0].Chord.Symbol() != music.SymbolOf(next) {
			t.Errorf("before %v: %v", next, got)
		}
		r.hold(beat, next.Pitches()...)
	}
	if len(r.played) > 0 {
		t.Errorf("suggest played %v", r.played)
	}
}

func TestSuggestionsObeyTheLimits(t *testing.T) {
	r := newRig(t, "key=A major", "low=50", "high=72", "voices=3")
	r.Hear(0, music.KeysOf(45, 61, 64, 69))
	var total float32
	for _, p := range r.Predict(make([]Prediction, music.Symbols)) {
		if total += p.Chance; !p.Keys.Minus(r.Settings().Limits.Keys()).Empty() || p.Keys.Count() != 3 {
			t.Errorf("suggested %v", p)
		}
	}
	if total < 0.999 || total > 1.001 {
		t.Errorf("the chances sum to %v", total)
	}
}

func TestANewModelTakesOverWithContextAndNoStuckNote(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "amount=1")
	r.chords()
	r.press(progression[0]...)
	r.wait(beat)
	before := r.Predict(make([]Prediction, 1))
	if r.Swap(r.time, newMind()); !slices.Equal(before, r.Predict(make([]Prediction, 1))) {
		t.Error("the context was lost")
	}
	if r.lift(progression[0]...); !r.silent() {
		t.Error("a note was left on")
	}
}

func TestANamedChordDarkensThoughItsTopIsKept(t *testing.T) {
	r := newRig(t, "transform=darken", "amount=1")
	for root := range music.Class(12) {
		if got, _ := r.Reharmonise(music.RootPosition(root, music.Major).Comping()); got != music.RootPosition(root, music.Minor) {
			t.Errorf("%v became %v", root, got)
		}
	}
}
