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
	"continuo/ports/corpus"
)

var (
	paths = flag.Int("paths", compose.MostPaths, "how many more futures BenchmarkBreadth draws for each bar")
	each  = flag.Int("each", 4, "how many pieces of each style's valid split it answers")
)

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

// BenchmarkBreadth prints the figures of eval --musical for answers to the corpus that follows -args, without fans and with them.
func BenchmarkBreadth(b *testing.B) {
	if flag.NArg() == 0 {
		b.Skip("name a corpus after -args")
	}
	// The first two pieces would also be answered for ten minutes each, unless they are too short to answer at all.
	stub := music.Piece{Notes: []music.Note{{End: 1, Pitch: 60, Velocity: 80}}}
	pieces := []music.Piece{stub, stub}
	all, _, err := corpus.Load(flag.Args()...)
	if err != nil {
		b.Fatal(err)
	}
	var taken [len(music.StyleNames)]int
	for _, piece := range all {
		if piece.Split() == music.Valid && taken[piece.Style] < *each {
			taken[piece.Style]++
			piece.Style = music.AnyStyle // so that the figures are pooled
			pieces = append(pieces, piece)
		}
	}
	m, err := saved.Open(saved.Default)
	if err != nil {
		b.Fatal(err)
	}
	judge := musical.Judge{Modes: []configs.Mode{configs.Continue}, Settings: configs.Defaults()}
	for _, network := range []saved.Network{m.Network, broad{m.Network}} {
		for seed := range uint64(2) { // a second seed shows the noise
			judge.Settings.Seed = seed
			figures, err := judge.Run(&saved.Model{Network: network, Vocabulary: m.Vocabulary}, pieces)
			if err != nil {
				b.Fatal(err)
			}
			fmt.Printf("%T, seed %d:%v", network, seed, figures)
		}
	}
}
