package measure

import (
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"continuo/model/music"
	"continuo/ports/corpus"
	"continuo/ports/midifile"
)

// Report holds every figure of docs/timing.md.
type Report struct {
	Steady Sync `json:"steady_clock"` // an hour at 120 with 1 ms of jitter
	Ramps  Sync `json:"ramped_clock"`

	Pieces       Pulse             `json:"pieces"` // with the metre set to the piece's
	Styles       map[string]*Pulse `json:"styles"`
	InCommonTime Pulse             `json:"pieces_in_4_4"` // with the metre left alone
	Performances Pulse             `json:"performances"`  // likewise
}

const beatsSuffix = ".beats.txt"

// Run scores the MIDI files under paths that belong to a split. X.mid with
// X.beats.txt beside it, given by name or in a given folder, is a performance
// and is played as it is. Any other is a piece, and goes through Perform.
func Run(paths []string, split music.Split, seed uint64) (*Report, error) {
	r := &Report{
		Steady: Lock(Steady(120), time.Hour, time.Millisecond, seed),
		Ramps:  Lock(Ramps, time.Hour, time.Millisecond, seed),
		Styles: map[string]*Pulse{},
	}
	var scores []string
	for _, path := range paths {
		performances := annotated(path)
		if len(performances) == 0 {
			scores = append(scores, path)
		}
		for _, file := range performances {
			if performanceSplit(file) != split {
				continue
			}
			take, err := readPerformance(file)
			if err != nil {
				return nil, err
			}
			r.Performances.Add(take)
		}
	}
	pieces, _, err := corpus.Load(scores...)
	if err != nil {
		return nil, err
	}
	for i := range pieces {
		if pieces[i].Split() == split {
			r.addPiece(&pieces[i], seed)
		}
	}
	if len(paths) > 0 && r.Pieces.Takes+r.Performances.Takes == 0 {
		return nil, fmt.Errorf("no readable MIDI file here is in the %s split: give more files, or the other split", music.SplitNames[split])
	}
	return r, nil
}

func (r *Report) addPiece(piece *music.Piece, seed uint64) {
	take := Perform(piece, seed)
	r.Pieces.Add(take)
	if style := piece.Style.String(); piece.Style != music.AnyStyle {
		if r.Styles[style] == nil {
			r.Styles[style] = new(Pulse)
		}
		r.Styles[style].Add(take)
	}
	take.Metre = music.CommonTime
	r.InCommonTime.Add(take)
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// annotated lists the MIDI files at path, or directly in it, that have beats.
func annotated(path string) []string {
	files := []string{path}
	entries, _ := os.ReadDir(path) // corpus.Load reports what cannot be read
	for _, entry := range entries {
		files = append(files, filepath.Join(path, entry.Name()))
	}
	return slices.DeleteFunc(files, func(file string) bool {
		if ext := strings.ToLower(filepath.Ext(file)); ext != ".mid" && ext != ".midi" {
			return true
		}
		_, err := os.Stat(stem(file) + beatsSuffix)
		return err != nil
	})
}

// performanceSplit deals by name: a third to Valid and, as nothing is trained on them, the rest to Test.
func performanceSplit(path string) music.Split {
	if crc32.ChecksumIEEE([]byte(stem(filepath.Base(path))))%3 == 0 {
		return music.Valid
	}
	return music.Test
}

func readPerformance(path string) (Take, error) {
	take := Take{Metre: music.CommonTime}
	file, err := midifile.ReadFile(path)
	if err != nil {
		return take, err
	}
	for _, m := range file.Messages() {
		if (m.StartsNote() || m.EndsNote()) && m.Channel() != music.DrumChannel {
			take.Events = append(take.Events, m.Event)
		}
	}
	text, err := os.Open(stem(path) + beatsSuffix)
	if err != nil {
		return take, err
	}
	defer text.Close()
	if take.Beats, err = ReadBeats(text); err != nil {
		return take, fmt.Errorf("%q: %w", text.Name(), err)
	}
	return take, nil
}

func (s Share) String() string {
	if s.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", s.Percent)
}

func (r *Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "An hour of MIDI clock, 1 ms jitter\tp50 ms\tp99 ms\tworst ms\tdrift ms")
	sync := func(name string, s Sync) {
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.2f\t%+.3f\n", name, s.P50, s.P99, s.Worst, s.Drift)
	}
	sync("steady at 120", r.Steady)
	sync("ramps between 90 and 150", r.Ramps)
	if r.Pieces.Takes+r.Performances.Takes > 0 {
		fmt.Fprintln(table, "\nNo clock (%)\ttakes\tbeat F\ttempo\texact\tor felt\tphase\tsure\ttempo sure/not\tphase sure/not\tdownbeat")
	}
	row := func(name string, p *Pulse) {
		if p.Takes > 0 {
			fmt.Fprintf(table, "%s\t%d\t%.1f\t%v\t%v\t%v\t%v\t%v\t%v/%v\t%v/%v\t%v\n", name, p.Takes, 100*p.F,
				p.Tempo, p.ExactTempo, p.OrFelt, p.Phase, p.Sure, p.SureTempo, p.UnsureTempo, p.SurePhase, p.UnsurePhase, p.Downbeat)
		}
	}
	row("pieces, metre set", &r.Pieces)
	for _, style := range slices.Sorted(maps.Keys(r.Styles)) {
		row("  "+style, r.Styles[style])
	}
	row("pieces, left in 4/4", &r.InCommonTime)
	row("performances", &r.Performances)
	table.Flush()
	return text.String()
}
