package live

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/ports"
	"continuo/ports/memory"
	"continuo/ports/midifile"
	"continuo/ports/rig"
)

func TestAPhraseIsAnsweredAndCloseReleasesIt(t *testing.T) {
	s := newStage(t, Options{}, "clock=internal", "tempo=300", "pause=0.5", "bars=32")
	updates := s.Subscribe()
	for _, name := range []string{"C", "Am", "F", "G7"} {
		chord, _ := music.ParseChord(name)
		s.must(s.Hold(chord.Voicing()))
		time.Sleep(100 * time.Millisecond)
	}
	s.must(s.Hold(music.Keys{}))
	rig.Eventually(t, "an answer", func() bool { return s.status().Sounding > 0 })
	s.must(s.Close())
	if strikes, left := tally(s.midi.Sent()); strikes == 0 || left > 0 {
		t.Errorf("%d notes, %d left on", strikes, left)
	}
	seen := updates.Take(nil)
	if !slices.Equal(eventsOf(seen, Played), s.midi.Sent()) {
		t.Error("the subscriber saw other notes than the port")
	}
	if strikes, left := tally(eventsOf(seen, Incoming)); strikes != 17 || left > 0 {
		t.Errorf("the subscriber saw %d of the player's notes, %d left on", strikes, left)
	}
	if err := s.Play(music.NoteOn(0, 60, 1)); !errors.Is(err, ErrClosed) {
		t.Error(err)
	}
}

func TestNotesLeaveALeadBeforeTheirTime(t *testing.T) {
	s := newStage(t, Options{}, "clock=internal", "tempo=60", "bars=8")
	s.midi.SetLead(time.Hour)
	s.must(s.Hold(music.KeysOf(48, 60, 64, 67)))
	s.must(s.Hold(music.Keys{}))
	rig.Eventually(t, "a note ahead of its time", func() bool {
		return slices.ContainsFunc(s.midi.Sent(), func(e music.Event) bool { return e.At > s.Now() })
	})
}

func TestAnIdleSessionWaitsForNothing(t *testing.T) {
	s := newStage(t, Options{})
	s.must(s.Do(func(e *engine.Engine, _ time.Duration) {
		if e.Next() != engine.Never {
			t.Error("a timer is set for", e.Next())
		}
	}))
}

func TestTheMIDIPathDoesNotAllocate(t *testing.T) {
	config, err := configs.Parse("mode = 'reharmonise'\nprograms = ['noir', 'band']\n[learn]\namount = 74\nkeep = 'note 21'\nreroll = 20")
	if err != nil {
		t.Fatal(err)
	}
	model, _ := saved.Open(saved.Default)
	l := newLoop(time.Now(), engine.NewMind(model), config.Settings, config)
	l.attach(memory.Open(ports.Options{}), nil)
	learnable, _ := configs.FindTarget("adventure")
	var at time.Duration
	allocations := testing.AllocsPerRun(50, func() {
		l.controls.learning = learnable
		for _, m := range [...]music.Message{
			music.Control(0, 75, 9), music.NoteOn(0, 48, 90), music.NoteOn(0, 64, 90), music.Control(0, 74, byte(at%127)), music.NoteOn(0, 21, 90),
			{Status: music.StatusProgram, Data1: byte(at / time.Second % 2)}, music.Control(0, 20, 127), music.NoteOff(0, 48), music.NoteOff(0, 64),
		} {
			at += 20 * time.Millisecond
			l.receive(music.Event{At: at, Message: m})
			_ = l.serve(command{})
		}
	})
	if allocations > 0 || l.engine.Status().NotesOut == 0 {
		t.Errorf("%v allocations, %d notes out", allocations, l.engine.Status().NotesOut)
	}
}

func TestAStalledSubscriberLosesNoRelease(t *testing.T) {
	s := newStage(t, Options{}, "thru=on", "mode=suggest")
	stalled := s.Subscribe()
	const notes = 3000
	for i := range notes {
		s.midi.Play(music.NoteOn(9, music.Pitch(i%128), uint8(1+i%127)), music.NoteOff(9, music.Pitch((i+100)%128)))
		if i%500 == 0 {
			s.status()
		}
	}
	s.status()
	s.must(s.Close())
	if strikes, left := tally(s.midi.Sent()); strikes != notes || left > 0 {
		t.Errorf("the port got %d notes, %d left on", strikes, left)
	}
	seen := stalled.Take(nil)
	if strikes, left := tally(eventsOf(seen, Played)); strikes == 0 || strikes == notes || left > 0 || seen[len(seen)-1].Kind != Missed {
		t.Errorf("the subscriber got %d notes, %d left on", strikes, left)
	}
}

func TestAnInputOverrunOrALostInputReleasesThePlayer(t *testing.T) {
	s := newStage(t, Options{}, "thru=on", "mode=suggest")
	s.midi.Play(music.NoteOn(0, 60, 90))
	s.must(s.Do(func(*engine.Engine, time.Duration) { // the loop is busy, so the note-off finds no room
		s.midi.Play(slices.Repeat([]music.Message{{Status: music.StatusActiveSensing}}, inputCapacity)...)
		s.midi.Play(music.NoteOff(0, 60))
	}))
	if status := s.status(); status.NotesOut != 1 || status.Sounding != 0 {
		t.Errorf("after an overrun: %+v", status.Status)
	}
	s.midi.Play(music.NoteOn(0, 62, 90))
	s.midi.Notify(ports.InputLost)
	if status := s.status(); status.NotesOut != 2 || status.Sounding != 0 || len(status.Problems()) != 1 {
		t.Errorf("after unplugging: %+v, %q", status.Status, status.Problems())
	}
}

func TestThruFollowsTheKindOfInput(t *testing.T) {
	s := newStage(t, Options{})
	s.midi.SetHardware(true)
	s.midi.Notify(ports.InputBack)
	rig.Eventually(t, "thru", func() bool { return s.status().Thru })
}

func TestCloseWaitsForAFullPort(t *testing.T) {
	s := newStage(t, Options{}, "thru=on")
	s.midi.Play(music.NoteOn(0, 60, 90))
	s.status()
	s.midi.SetFull(true)
	time.AfterFunc(20*time.Millisecond, func() { s.midi.SetFull(false) })
	s.must(s.Close())
	if strikes, left := tally(s.midi.Sent()); strikes != 1 || left > 0 {
		t.Error(s.midi.Sent())
	}
}

func TestAFailedQuestionReleasesNotesAndThePlayingGoesOn(t *testing.T) {
	s := newStage(t, Options{}, "thru=on")
	s.midi.Play(music.NoteOn(0, 60, 90))
	if err := s.Do(func(*engine.Engine, time.Duration) { panic("no good") }); err == nil || s.status().Sounding > 0 {
		t.Error(err, s.status().Sounding)
	}
	s.awaitNotice("no good")
}

func TestTheStartAfterACrashSilencesWhatWasLeft(t *testing.T) {
	running, afterCrash := t.TempDir(), t.TempDir()
	s := newStage(t, Options{Journals: running}, "thru=on")
	s.midi.Play(music.NoteOn(3, 61, 90))
	s.status()
	s.pump.catchUp()
	s.must(os.CopyFS(afterCrash, os.DirFS(running)))
	s.must(s.Close())

	for _, c := range []struct {
		journals string
		silences bool
	}{{running, false}, {afterCrash, true}, {afterCrash, false}} {
		next := newStage(t, Options{Journals: c.journals})
		next.must(next.Close())
		released := slices.ContainsFunc(next.midi.Sent(), func(e music.Event) bool { return e.Message == music.NoteOff(3, 61) })
		if released != c.silences || !c.silences && len(next.midi.Sent()) > 0 {
			t.Errorf("silences: %v, but sent %v", c.silences, next.midi.Sent())
		}
	}
}

func TestFeedbackIsReportedWithItsFix(t *testing.T) {
	s := newStage(t, Options{}, "thru=on", "mode=suggest")
	s.midi.Play(music.NoteOn(0, 60, 90))
	for echoed := 0; !s.status().Feedback && echoed < 100; {
		for _, e := range s.midi.Sent()[echoed:] {
			s.midi.Deliver(music.Event{At: e.At + time.Millisecond, Message: e.Message})
			echoed++
		}
	}
	s.awaitNotice("not to all inputs")
	if status := s.status(); status.Sounding > 0 || len(status.Problems()) != 1 {
		t.Error(status.Sounding, status.Problems())
	}
}

func TestTheConfigReloads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "not", "yet", "config.toml")
	s := newStage(t, Options{Config: path}, "bars=3")
	updates := s.Subscribe()
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.write(path, "amount = 0.1\nadventure = 0.1")
	s.awaitNotice("read " + path)
	s.must(s.Set("adventure", "0.9"))

	s.write(path, "amount = 0.2\nmode = 'nonsense'")
	s.awaitNotice("line 2")
	if status := s.status(); status.Settings.Amount != 0.1 || !strings.Contains(strings.Join(status.Problems(), ""), "line 2") {
		t.Errorf("after a bad edit: %+v", status)
	}

	s.write(path+".new", "amount = 0.3\nadventure = 0.1\n[presets.mine]\nbars = 7")
	s.must(os.Rename(path+".new", path))
	s.awaitNotice("read " + path)
	if status := s.status(); status.Settings.Amount != 0.3 || status.Settings.Adventure != 0.9 || status.Settings.Bars != 3 || status.ConfigFault != "" {
		t.Errorf("after a good edit: %+v", status)
	}
	if s.must(s.Preset("Mine")); s.status().Preset != "mine" {
		t.Error("the new preset is not in use")
	}
	s.pump.catchUp()
	if !slices.ContainsFunc(updates.Take(nil), func(u Update) bool { return u.Kind == SettingChanged && u.Setting.Name == "bars" }) {
		t.Error("the subscriber was not told")
	}
}

func TestControlsAreLearnedUsedAndSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte("# mine\nprograms = ['noir']\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newStage(t, Options{Config: path}, "thru=on")
	s.must(s.Learn("adventure"))
	s.midi.Play(music.NoteOn(0, 36, 90), music.Control(0, music.ControlSustain, 0), music.Control(0, 74, 3), music.Control(0, 74, 127))
	s.awaitNotice("adventure is on cc 74 channel 1")
	s.must(s.Learn("lock"))
	s.midi.Play(music.NoteOn(0, 36, 90), music.NoteOff(0, 36), music.NoteOn(0, 36, 90), music.NoteOff(0, 36))
	if status := s.status(); status.Settings.Adventure != 1 || !status.Settings.Lock || status.Sounding > 0 || len(s.midi.Sent()) != 3 {
		t.Errorf("%+v\nsent %v", status, s.midi.Sent())
	}

	s.must(s.Learn("panic"))
	s.midi.Play(music.Control(0, 74, 0), music.NoteOn(0, 60, 90), music.Control(0, 74, 127))
	s.awaitNotice("panic is on cc 74")
	if text, _ := os.ReadFile(path); s.status().Sounding > 0 ||
		string(text) != "# mine\nprograms = ['noir']\n\n[learn]\nlock = \"note 36 channel 1\"\npanic = \"cc 74 channel 1\"\n" {
		t.Errorf("the file is %q", text)
	}

	s.midi.Play(music.Message{Status: music.StatusProgram}, music.Message{Status: music.StatusProgram, Data1: 1})
	if preset, sent := s.status().Preset, s.midi.Sent(); preset != "noir" || sent[len(sent)-1].Data1 != 1 || sent[len(sent)-2].Kind() == music.StatusProgram {
		t.Error(preset, sent)
	}
}

func TestTheModelIsSwappedWhenItsFileChanges(t *testing.T) {
	folder := t.TempDir()
	s := newStage(t, Options{Config: filepath.Join(folder, "config.toml")}, "thru=on")
	first, path := s.Model(), filepath.Join(folder, "mine.safetensors")
	s.midi.Play(music.NoteOn(0, 60, 90))
	s.write(path, "half a model")
	s.write(filepath.Join(folder, "config.toml"), "model = 'mine.safetensors'")
	s.awaitNotice("the model was not changed")
	s.must(first.Write(path))
	s.awaitNotice("now playing " + path)
	s.midi.Play(music.NoteOff(0, 60))
	if status := s.status(); s.Model() == first || status.Model != path || status.Sounding > 0 {
		t.Errorf("%+v", status)
	}
}

func TestATakeIsSavedOnce(t *testing.T) {
	s := newStage(t, Options{Takes: t.TempDir()}, "mode=reharmonise")
	if _, err := s.SaveTake(); err == nil {
		t.Error("saved an empty take")
	}
	s.must(s.Hold(music.KeysOf(48, 60, 64, 67)))
	s.must(s.Hold(music.Keys{}))
	s.must(s.Press(configs.Save))
	s.awaitNotice("saved the take")
	path, err := s.SaveTake()
	s.must(err)
	file, err := midifile.ReadFile(path)
	s.must(err)
	if all, _ := os.ReadDir(filepath.Dir(path)); len(all) != 1 || len(file.Tracks[1].Events) < 8 || len(file.Tracks[2].Events) < 6 {
		t.Errorf("%d files, tracks %v", len(all), file.Tracks)
	}
}

func TestLatenessPercentiles(t *testing.T) {
	var h histogram
	for i := range time.Duration(1000) {
		h.add((i - 499) * 10 * time.Microsecond)
	}
	h.add(time.Second)
	if got, want := h.summary(), (Lateness{1001, 100 * time.Microsecond, 5 * time.Millisecond, 5 * time.Millisecond, time.Second}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSilenceIsNothingHeldSoundingOrRecent(t *testing.T) {
	s := newStage(t, Options{}, "trigger=manual")
	s.midi.Play(music.NoteOn(0, 60, 90))
	if s.Silent(0) {
		t.Error("a key is held")
	}
	s.midi.Play(music.NoteOff(0, 60))
	rig.Eventually(t, "silence", func() bool { return s.Silent(0) })
	if s.Silent(time.Hour) {
		t.Error("a note has only just been played")
	}
}
