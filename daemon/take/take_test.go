package take_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"continuo/daemon/take"
	"continuo/model/music"
	"continuo/ports/midifile"
)

func TestATakeIsTheLastHalfHourWithEveryNoteEnded(t *testing.T) {
	var r take.Recorder
	if _, err := r.File(0, 120, music.CommonTime); !errors.Is(err, take.ErrEmpty) {
		t.Fatal(err)
	}
	const seconds = 3 * 3600
	for second := range time.Duration(seconds) { // each note ends after the next has begun
		at, pitch := second*time.Second, music.Pitch(40+second%40)
		r.Add(take.Player, music.Event{At: at, Message: music.NoteOn(0, pitch, 80)})
		r.Add(take.Player, music.Event{At: at + time.Millisecond, Message: music.NoteOff(0, music.Pitch(40+(second+39)%40))})
	}
	const last = seconds*time.Second - time.Second/2
	r.Add(take.Continuo, music.Event{At: last, Message: music.NoteOn(1, 72, 80)})
	r.Add(take.Continuo, music.Event{At: last, Message: music.Control(1, music.ControlSustain, 127)})
	file, err := r.File(last+time.Second, 93, music.CommonTime)
	if err != nil {
		t.Fatal(err)
	}
	folder, when := filepath.Join(t.TempDir(), "new"), time.Now()
	first, _ := take.Write(file, folder, when)
	second, _ := take.Write(file, folder, when)
	if file, err = midifile.ReadFile(second); err != nil || first == second {
		t.Fatal(first, second, err)
	}
	strikes, open := map[string]int{}, 0
	for _, m := range file.Messages() {
		switch pedal := m.IsControl(music.ControlSustain); {
		case m.StartsNote():
			strikes[file.Tracks[m.Track].Name()]++
			open++
		case pedal && m.SwitchedOn():
			open++
		case pedal || m.EndsNote():
			open--
		}
	}
	length := file.Time(file.End())
	if strikes["Player"] != 1800 || strikes["Continuo"] != 1 || open != 0 || (length-take.Length).Abs() > time.Second {
		t.Errorf("strikes %v, %d left open, length %v", strikes, open, length)
	}
}

func TestAFloodFillsOnlySoMuch(t *testing.T) {
	var r take.Recorder
	for i := range 2 << 20 {
		r.Add(take.Player, music.Event{At: time.Duration(i) * time.Microsecond, Message: music.Control(0, 1, byte(i&127))})
		if i == 1<<20 {
			r.Add(take.Player, music.Event{At: time.Duration(i) * time.Microsecond, Message: music.NoteOn(0, 60, 1)})
		}
	}
	if _, err := r.File(time.Minute, 120, music.CommonTime); !errors.Is(err, take.ErrEmpty) {
		t.Errorf("a note from a million messages ago is still kept: %v", err)
	}
	if allocations := testing.AllocsPerRun(1, func() {
		for range 1 << 14 {
			r.Add(take.Player, music.Event{At: time.Minute, Message: music.Control(0, 1, 0)})
		}
	}); allocations > 0 {
		t.Errorf("a full take allocates %v times", allocations)
	}
}
