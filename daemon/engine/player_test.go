package engine

import (
	"slices"
	"testing"

	"continuo/model/music"
)

func TestAmountZeroPassesEverythingExactly(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "amount=0")
	var sent []music.Event
	for _, m := range []music.Message{
		music.NoteOn(0, 60, 70), music.NoteOn(0, 60, 90), music.Control(0, music.ControlSustain, 41), music.NoteOn(0, 60, 0),
		{Status: music.StatusNoteOff, Data1: 60, Data2: 33}, music.NoteOff(3, 10), music.NoteOn(9, 36, 100), music.NoteOff(9, 36),
		{Status: music.StatusBend | 2, Data1: 5, Data2: 99}, {Status: music.StatusPressure | 2, Data1: 5}, {Status: music.StatusProgram, Data1: 4},
		{Status: music.StatusSysex, Sysex: "\x7e\x7f\x09\x01\xf7"}, music.Control(0, music.ControlSustain, 0), music.Control(0, music.ControlAllNotesOff, 0),
	} {
		r.wait(3 * ms)
		r.send(m)
		sent = append(sent, music.Event{At: r.time, Message: m})
	}
	if !slices.Equal(r.played, sent) {
		t.Errorf("sent %v, played %v", sent, r.played)
	}
}

func TestThruAutoFollowsTheKindOfPort(t *testing.T) {
	r := newRig(t, "mode=suggest")
	if sounded := r.hold(beat, 60); !sounded.Empty() {
		t.Errorf("a virtual port's note came back as %v", sounded)
	}
	if r.SetHardware(true); r.hold(beat, 60) != music.KeysOf(60) {
		t.Error("a keyboard's note was not passed on")
	}
}

func TestNotesAndPedalEndWhereTheyBeganWhateverChanges(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "channel=5", "amount=1")
	r.send(music.Control(0, music.ControlSustain, 127))
	r.press(progression[0]...)
	r.wait(beat)
	if r.sounding(4).Empty() || !r.pedals[4][music.ControlSustain] {
		t.Fatal("the chord and the pedal are not on channel 5")
	}
	r.set("mode=suggest", "channel=auto", "thru=off")
	r.lift(progression[0]...)
	if r.send(music.Control(0, music.ControlSustain, 0)); !r.silent() {
		t.Error("something was left on")
	}
}

func TestAPitchThatBothHoldEndsWhenBothLetGo(t *testing.T) {
	for _, playerFirst := range []bool{true, false} {
		r := newRig(t, "thru=on", "channel=1", "trigger=manual")
		var own voices
		own.strike(r.Engine, 0, 60, 80)
		r.press(60)
		letGo := []func(){func() { r.lift(60) }, func() { own.keep(r.Engine, 0, music.Keys{}) }}
		if !playerFirst {
			slices.Reverse(letGo)
		}
		if letGo[0](); !r.sounding(0).Has(60) {
			t.Error("it ended while one still held it")
		}
		if letGo[1](); !r.silent() {
			t.Error("it did not end")
		}
	}
}

func TestPedalUpLeavesARestruckKeyInTheHarmony(t *testing.T) {
	r := newRig(t, "mode=suggest")
	r.send(music.Control(0, music.ControlSustain, 127))
	r.hold(beat, 48, 60, 64)
	if got := r.listener.ear.Sounding(); got != music.KeysOf(48, 60, 64) {
		t.Errorf("the pedal holds %v", got)
	}
	r.press(64)
	if r.send(music.Control(0, music.ControlSustain, 0)); r.listener.ear.Sounding() != music.KeysOf(64) {
		t.Errorf("after the pedal: %v", r.listener.ear.Sounding())
	}
}

func TestSostenutoHoldsOnlyWhatWasDown(t *testing.T) {
	r := newRig(t, "mode=suggest")
	r.press(36)
	r.send(music.Control(0, music.ControlSostenuto, 127))
	r.lift(36)
	if r.hold(beat, 64); r.listener.ear.Sounding() != music.KeysOf(36) {
		t.Errorf("it holds %v", r.listener.ear.Sounding())
	}
	if r.send(music.Control(0, music.ControlSostenuto, 0)); !r.listener.ear.Sounding().Empty() {
		t.Error("it did not let go")
	}
}

func TestAKeyboardsAllNotesOffCutsNeitherPedalNorAnswer(t *testing.T) {
	r := newRig(t, "thru=on", "channel=1", "trigger=manual")
	var own voices
	own.strike(r.Engine, 0, 40, 80)
	r.send(music.Control(0, music.ControlSustain, 127))
	r.press(60)
	r.send(music.Control(0, music.ControlAllNotesOff, 0))
	if r.sounding(0) != music.KeysOf(40) || !r.listener.ear.Sounding().Has(60) || slices.ContainsFunc(r.played, func(e music.Event) bool { return e.EndsAllNotes() }) {
		t.Errorf("played %v", r.played)
	}
}

func TestDrumsPassAndAreNotHeard(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "amount=1", "keep=none")
	r.send(music.NoteOn(9, 36, 99), music.NoteOn(9, 40, 99), music.NoteOn(9, 43, 99))
	if r.wait(beat); r.sounding(9) != music.KeysOf(36, 40, 43) || len(r.reports) > 0 || r.Status().Activity != HeardOnlyDrums {
		t.Errorf("sounding %v, reports %v", r.sounding(9), r.reports)
	}
}

func TestMPENotesKeepTheirOwnChannels(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "transform=darken", "amount=1", "keep=none")
	r.send(music.NoteOn(1, 60, 80), music.NoteOn(2, 64, 80), music.NoteOn(3, 67, 80))
	r.wait(10 * ms)
	r.send(music.Message{Status: music.StatusKeyPressure | 2, Data1: 64, Data2: 50})
	if last := r.played[len(r.played)-1]; r.sounding(2) != music.KeysOf(63) || last.Channel() != 2 || last.Pitch() != 63 {
		t.Errorf("played %v", r.played)
	}
}

func TestLostInputReleasesThePlayersNotes(t *testing.T) {
	r := newRig(t, "mode=reharmonise")
	r.send(music.Control(0, music.ControlSustain, 127))
	r.press(progression[0]...)
	r.wait(beat)
	if r.InputLost(r.time); !r.silent() {
		t.Error("something was left on")
	}
}

func TestAnIdleEngineSleeps(t *testing.T) {
	r := newRig(t)
	if r.Next() != Never {
		t.Error("it wakes before any input")
	}
	r.chords()
	if r.wait(20 * bar); r.Next() != Never || r.Busy() {
		t.Errorf("it wakes at %v", r.Next())
	}
}
