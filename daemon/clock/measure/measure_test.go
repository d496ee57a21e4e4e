package measure

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// The figures are in virtual time, so they do not depend on the machine.
func TestJitterIsSmoothedAndNothingDrifts(t *testing.T) {
	for name, s := range map[string]Sync{
		"steady": Lock(Steady(133), time.Hour, time.Millisecond, 1),
		"ramps":  Lock(Ramps, 10*time.Minute, time.Millisecond, 1),
	} {
		if s.Steps < 4000 || s.P50 == 0 || s.P99 > 2 || math.Abs(s.Drift) > 0.3 {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func march() Take {
	piece := music.Piece{Name: "march"}
	for beat := range 200 {
		piece.Notes = append(piece.Notes, music.Note{Start: music.Beats(beat), End: music.Beats(beat) + 0.8, Pitch: 60, Velocity: 80})
	}
	return Perform(&piece, 1)
}

func TestScoresTellRightFromWrong(t *testing.T) {
	var right, wrong Pulse
	take := march()
	right.Add(take)
	for i := range take.Beats {
		take.Beats[i].At += seconds(60 / take.Tempo / 3)
	}
	take.Tempo *= 1.1
	wrong.Add(take)
	if right.Tempo.Hits != 1 || right.SurePhase.Percent < 95 || wrong.Tempo.Hits != 0 || wrong.F > 0.1 {
		t.Errorf("right: %+v\nwrong: %+v", right, wrong)
	}
}

func TestRunScoresAPerformance(t *testing.T) {
	take, folder := march(), t.TempDir()
	path := filepath.Join(folder, "march.MID")
	if err := midifile.New(120, music.CommonTime, midifile.Part{Events: take.Events}).WriteFile(path); err != nil {
		t.Fatal(err)
	}
	text := "\uFEFF"
	for _, b := range take.Beats {
		text += fmt.Sprintf("%f\t%[1]f\tb\r\n", b.At.Seconds())
	}
	if err := os.WriteFile(stem(path)+beatsSuffix, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := Run([]string{folder}, performanceSplit(path), 1)
	if err != nil || report.Performances.SurePhase.Percent < 95 || !strings.Contains(report.String(), "performances") {
		t.Errorf("%v\n%v", err, report)
	}
}

func FuzzReadBeats(f *testing.F) {
	for _, seed := range []string{"1\t1\tdb,4/4\n1.5\t1.5\tb\n", "2\n1\n", "NaN", "1e99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		beats, _ := ReadBeats(strings.NewReader(text))
		var last time.Duration
		for _, b := range beats {
			if b.At < last {
				t.Fatalf("%v after %v", b.At, last)
			}
			last = b.At
		}
	})
}
