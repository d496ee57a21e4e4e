package compose

import (
	"cmp"
	"maps"
	"slices"

	"continuo/model"
	"continuo/model/music"
)

// FarthestAhead is the most chords that LookAhead may be asked for.
const FarthestAhead = 8

// Outlook is a progression of roots, each with its commonest chord, and the share of futures that took it.
type Outlook struct {
	Chords []music.Chord
	Share  float64
}

// LookAhead lists the progressions through so many roots that follow some chords, the commonest first.
func LookAhead(network model.Network, chords []music.Keys, cue model.Cue, ahead int, seed uint64) (outlooks []Outlook) {
	s := network.NewStream(model.Changes)
	s.Reset(cue)
	for _, keys := range chords {
		s.Hear(music.Strike(keys), cue)
	}
	// Spare steps, since many stay on their root.
	fan := &Fan{Paths: MostPaths, Steps: 2*ahead + 3, Seed: seed, Draw: model.Draw{Temperature: 0.7, Allowed: music.Span(36, 84)}}
	for step := range fan.Next {
		fan.Next[step] = cue
	}
	type tally struct {
		paths   int
		symbols [FarthestAhead][music.Symbols]int
	}
	tallies, from := map[string]*tally{}, music.Identify(chords[len(chords)-1]).Root
	for _, path := range Drawer(network, model.Changes)(s, fan) {
		roots, symbols := []byte{byte(from)}, []music.Symbol{}
		for _, frame := range path.Frames[:fan.Steps] {
			if symbol := music.SymbolOf(frame.Sounding); len(symbols) < ahead && symbol != music.NoSymbol && byte(symbol.Chord().Root) != roots[len(symbols)] {
				roots, symbols = append(roots, byte(symbol.Chord().Root)), append(symbols, symbol)
			}
		}
		if len(symbols) < ahead {
			continue
		}
		t := cmp.Or(tallies[string(roots)], &tally{})
		tallies[string(roots)], t.paths = t, t.paths+1
		for i, symbol := range symbols {
			t.symbols[i][symbol]++
		}
	}
	for _, roots := range slices.Sorted(maps.Keys(tallies)) {
		outlook := Outlook{Share: float64(tallies[roots].paths) / MostPaths}
		for _, counts := range tallies[roots].symbols[:ahead] {
			outlook.Chords = append(outlook.Chords, music.Symbol(slices.Index(counts[:], slices.Max(counts[:]))).Chord())
		}
		outlooks = append(outlooks, outlook)
	}
	slices.SortStableFunc(outlooks, func(a, b Outlook) int { return cmp.Compare(b.Share, a.Share) })
	return outlooks
}
