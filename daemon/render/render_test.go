package render_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/model/harmony"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/testkit"
	"continuo/ports/midifile"
)

var mind = sync.OnceValue(func() *engine.Mind {
	m, err := saved.Open(saved.Default)
	if err != nil {
		panic(err)
	}
	return engine.NewMind(m)
})

// reread returns a file as a user would get it.
func reread(t *testing.T, file *midifile.File) *midifile.File {
	t.Helper()
	data, err := file.Bytes()
	if err == nil {
		file, err = midifile.Read(bytes.NewReader(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func perform(t *testing.T, input *midifile.File, s configs.Settings) *midifile.File {
	t.Helper()
	p, err := render.Perform(input, mind(), s)
	if err != nil {
		t.Fatal(err)
	}
	return reread(t, p.File(input))
}

func assertEveryNoteEnds(t *testing.T, name string, file *midifile.File) (notes int) {
	t.Helper()
	var on [music.Channels][128]int
	for _, m := range file.Messages() {
		if m.StartsNote() {
			on[m.Channel()][m.Pitch()]++
			notes++
		} else if m.EndsNote() {
			on[m.Channel()][m.Pitch()] = max(on[m.Channel()][m.Pitch()]-1, 0)
		}
	}
	if on != [music.Channels][128]int{} {
		t.Errorf("%s leaves a note on", name)
	}
	return notes
}

func eachFile(t *testing.T, pattern string, check func(name string, input *midifile.File)) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no %s", pattern)
	}
	for i, path := range paths {
		if input, err := midifile.ReadFile(path); err == nil && (!testing.Short() || i%15 == 0) {
			check(filepath.Base(path), input)
		}
	}
}

func TestEveryPerformanceInEveryMode(t *testing.T) {
	eachFile(t, filepath.Join(testkit.Data(t, "performances"), "*.mid"), func(name string, input *midifile.File) {
		played, s := assertEveryNoteEnds(t, name, input), configs.Defaults()
		for _, s.Mode = range []configs.Mode{configs.Continue, configs.Reharmonise, configs.Accompany, configs.Suggest} {
			notes := assertEveryNoteEnds(t, name+" in "+s.Mode.String(), perform(t, input, s))
			if adds := s.Mode == configs.Continue || s.Mode == configs.Accompany; adds && notes <= played || notes < played*9/10 {
				t.Errorf("%s in %v: %d notes in, %d out", name, s.Mode, played, notes)
			}
		}
		whole, _ := render.Reharmonise(input, mind(), s)
		assertEveryNoteEnds(t, name, reread(t, whole))
	})
}

func TestOddFilesLeaveNoNoteOn(t *testing.T) {
	eachFile(t, filepath.Join(testkit.Data(t, "smf-conformance"), "*", "*.mid"), func(name string, input *midifile.File) {
		s := configs.Defaults()
		for _, s.Mode = range []configs.Mode{configs.Continue, configs.Reharmonise} {
			assertEveryNoteEnds(t, name, perform(t, input, s))
		}
		whole, _ := render.Reharmonise(input, mind(), s)
		reread(t, whole)
	})
}

func TestAmountZeroIsTheInput(t *testing.T) {
	s := configs.Defaults()
	s.Mode, s.Amount = configs.Reharmonise, 0
	eachFile(t, filepath.Join(testkit.Data(t, "performances"), "[BC]*.mid"), func(name string, input *midifile.File) {
		same := func(a, b midifile.Played) bool { return a.Tick == b.Tick && a.Message == b.Message }
		in, out := input.Messages(), perform(t, input, s).Messages()
		// The engine lifts a pedal that the file leaves down.
		if len(out) < len(in) || len(out) > len(in)+2 || !slices.EqualFunc(in, out[:len(in)], same) {
			t.Errorf("%s: %d messages in, %d out, and they differ", name, len(in), len(out))
		}
	})
}

func TestAWholeFileKeepsAllButItsPitches(t *testing.T) {
	notes := append(demo.Phrase(), music.Note{Start: 1, End: 2, Pitch: 40, Velocity: 99, Channel: music.DrumChannel})
	input := midifile.FromPiece(&music.Piece{Notes: notes, Metres: []music.MetreChange{{Metre: music.CommonTime}}}, 93)
	last := &input.Tracks[len(input.Tracks)-1]
	last.Events = append(last.Events, midifile.Meta(last.End, midifile.MetaMarker, "<fin>"), midifile.Event{Tick: last.End, Message: music.Control(0, 7, 3)})
	input = reread(t, input)
	s := configs.Defaults()
	s.Transform, s.Amount, s.Keep = harmony.Chain{harmony.Darken}, 1, harmony.KeepNone
	output, changes := render.Reharmonise(input, mind(), s)
	output = reread(t, output)
	if slices.ContainsFunc(output.Piece("").Notes, func(n music.Note) bool { return n.Start < 4 && n.Pitch.Class() == 4 }) || changes[0].To.String() != "Cm" {
		t.Errorf("the first bar is not in C minor: %v", changes)
	}
	for _, file := range []*midifile.File{input, output} {
		for _, track := range file.Tracks {
			for i, e := range track.Events {
				if (e.StartsNote() || e.EndsNote()) && e.Channel() != music.DrumChannel {
					track.Events[i].Data1 = 0
				}
			}
		}
	}
	if diff := cmp.Diff(input.Tracks, output.Tracks); diff != "" {
		t.Error(diff)
	}
}

func TestAnAnswerFollowsTheFilesMetreAndTicks(t *testing.T) {
	var piece music.Piece
	piece.Metres = []music.MetreChange{{Metre: music.Metre{Count: 3, Unit: 4}}}
	for i, p := range []music.Pitch{60, 64, 67, 72, 67, 64, 62, 65, 69, 67, 65, 62} {
		piece.Notes = append(piece.Notes, music.Note{Start: music.Beats(i), End: music.Beats(i + 1), Pitch: p, Velocity: 70})
	}
	s := configs.Defaults()
	s.Thru = configs.ThruOff
	answer := perform(t, midifile.FromPiece(&piece, 77), s).Piece("").Notes
	if len(answer) < 6 || answer[0].Start != 15 || answer[len(answer)-1].End != 27 ||
		slices.ContainsFunc(answer, func(n music.Note) bool { return n.Start.Step().Beats() != n.Start }) {
		t.Errorf("answered %v", answer)
	}
}

// BenchmarkDecisions times every call that live play would make for the performances, at each timer and each message.
func BenchmarkDecisions(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(b, "performances"), "*.mid"))
	s := configs.Defaults()
	for _, s.Mode = range []configs.Mode{configs.Continue, configs.Reharmonise, configs.Accompany, configs.Suggest} {
		b.Run(s.Mode.String(), func(b *testing.B) {
			var times []time.Duration
			timed := func(call func()) {
				began := time.Now()
				call()
				times = append(times, time.Since(began))
			}
			for i := 0; b.Loop(); i++ {
				file, err := midifile.ReadFile(paths[i%len(paths)])
				if err != nil {
					b.Fatal(err)
				}
				e := engine.New(mind(), s, &render.Performance{})
				for _, m := range append(file.Messages(), midifile.Played{Event: music.Event{At: file.Time(file.End()) + time.Minute}}) {
					for next := e.Next(); next <= m.At; next = e.Next() {
						timed(func() { e.Advance(next) })
					}
					timed(func() { e.Receive(m.Event) })
				}
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
			b.ReportMetric(float64(times[len(times)*999/1000].Microseconds()), "p99.9-µs")
		})
	}
}
