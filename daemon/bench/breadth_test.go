package bench

import (
	"flag"
	"fmt"
	"testing"

	"continuo/configs"
	"continuo/daemon/musical"
	"continuo/model"
	"continuo/model/compose"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/ports/midifile"
)

var paths = flag.Int("paths", compose.MostPaths, "how many more futures BenchmarkBreadth draws for each bar")

// broad draws a GPU's fans on the CPU.
type broad struct{ saved.Network }

func (broad) Turns() {}

func (b broad) NewFanner(kind model.Kind) compose.Fanner {
	return &fanner{draw: compose.Drawer(b.Network, kind)}
}

type fanner struct {
	draw  func(model.Stream, *compose.Fan) []compose.Path
	paths []compose.Path
}

func (f *fanner) Breadth() int                              { return *paths }
func (f *fanner) Begin(from model.Stream, fan *compose.Fan) { f.paths = f.draw(from, fan) }
func (f *fanner) Wait() int                                 { return len(f.paths) }
func (f *fanner) Read(i int, into *compose.Path)            { *into = f.paths[i] }

// BenchmarkBreadth prints the figures of eval --musical for answers to the MIDI files that follow -args, without fans and with them.
func BenchmarkBreadth(b *testing.B) {
	if flag.NArg() == 0 {
		b.Skip("name some MIDI files after -args")
	}
	// The first two pieces would also be answered for ten minutes each, unless they are too short to answer at all.
	stub := music.Piece{Notes: []music.Note{{End: 1, Pitch: 60, Velocity: 80}}}
	pieces := []music.Piece{stub, stub}
	for _, path := range flag.Args() {
		file, err := midifile.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		piece := file.Piece(path)
		piece.Style = music.AnyStyle
		pieces = append(pieces, piece)
	}
	m, err := saved.Open(saved.Default)
	if err != nil {
		b.Fatal(err)
	}
	judge := musical.Judge{Modes: []configs.Mode{configs.Continue}, Settings: configs.Defaults()}
	for _, network := range []saved.Network{m.Network, broad{m.Network}} {
		figures, err := judge.Run(&saved.Model{Network: network, Vocabulary: m.Vocabulary}, pieces)
		if err != nil {
			b.Fatal(err)
		}
		fmt.Printf("%T:%v", network, figures)
	}
}
