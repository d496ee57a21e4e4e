package musical

import (
	"slices"

	"continuo/daemon/engine"
	"continuo/model/dataset"
	"continuo/model/ear"
	"continuo/model/music"
)

// progression is a chord track with its repeats merged.
type progression struct {
	spans []ear.Span
	// degrees are the symbols moved so that the piece is in C, by the key of the whole track.
	degrees []music.Symbol
}

func progressionOf(labels []music.Note) (p progression) {
	var finder music.KeyFinder
	for _, span := range ear.Labels(labels) {
		finder.Hear(span.Keys, 1)
		if len(p.spans) == 0 || span.Chord.Symbol() != p.spans[len(p.spans)-1].Chord.Symbol() {
			p.spans = append(p.spans, span)
		}
	}
	key := finder.Key()
	if key.Minor {
		key.Tonic = key.Tonic.Up(3)
	}
	for _, span := range p.spans {
		p.degrees = append(p.degrees, span.Chord.Up(-int(key.Tonic)).Symbol())
	}
	return p
}

// grams counts what follows no chord, one and two.
type grams map[[2]music.Symbol]map[music.Symbol]float64

type styleGrams [len(music.StyleNames)]grams

func contexts(before []music.Symbol) (all [][2]music.Symbol) {
	context := [2]music.Symbol{music.NoSymbol, music.NoSymbol}
	all = append(all, context)
	for i := range min(2, len(before)) {
		context[i] = before[len(before)-1-i]
		all = append(all, context)
	}
	return all
}

func (g grams) learn(before []music.Symbol, next music.Symbol) {
	for _, context := range contexts(before) {
		if g[context] == nil {
			g[context] = map[music.Symbol]float64{}
		}
		g[context][next]++
	}
}

// mix interpolates the counts of some contexts over chances, in the manner of Witten and Bell.
func (g grams) mix(chances []float64, contexts [][2]music.Symbol) {
	for _, context := range contexts {
		var total float64
		for _, count := range g[context] {
			total += count
		}
		for symbol := range chances {
			if kinds := float64(len(g[context])); kinds > 0 {
				chances[symbol] = (g[context][music.Symbol(symbol)] + kinds*chances[symbol]) / (total + kinds)
			}
		}
	}
}

func countGrams(pieces []music.Piece) (all styleGrams) {
	for style := range all {
		all[style] = grams{}
	}
	for _, piece := range pieces {
		degrees := progressionOf(piece.Labels).degrees
		for i, next := range degrees {
			all[piece.Style].learn(degrees[:i], next)
		}
	}
	return all
}

func inTopThree(chances []float64, truth, current music.Symbol) bool {
	ahead := 0
	for symbol, chance := range chances {
		if music.Symbol(symbol) != current && music.Symbol(symbol) != truth && chance >= chances[truth] {
			ahead++
		}
	}
	return ahead < 3
}

func (b *bench) suggest(w *dataset.Work, all styleGrams) {
	p, memory := progressionOf(w.Labels), grams{}
	e := engine.New(b.mind, b.settings, engine.Discard{})
	e.Quiet, b.material = true, styleOf(w)
	for i, span := range p.spans {
		before, truth := p.degrees[:i], p.degrees[i]
		if i > 0 {
			chances := make([]float64, music.Symbols)
			right := map[string]bool{ours: slices.ContainsFunc(e.Predict(make([]engine.Prediction, 3)), func(guess engine.Prediction) bool {
				return guess.Chord.Symbol() == span.Chord.Symbol()
			})}
			all[w.Style].mix(chances, contexts(before))
			right["trigram"] = inTopThree(chances, truth, before[i-1])
			memory.mix(chances, contexts(before)[1:])
			right["trigram+memory"] = inTopThree(chances, truth, before[i-1])
			for who, yes := range right {
				b.count("next chord in the top 3", who, yes)
				if i > 1 && memory[contexts(before)[2]] == nil {
					b.count("the same, after a new pair", who, yes)
				}
			}
		}
		memory.learn(before, truth)
		e.Hear(0, span.Keys)
	}
	b.suggestLoop(e, p.spans)
}

// suggestLoop plays four of the piece's chords twice over, and asks for each of the third pass.
func (b *bench) suggestLoop(e *engine.Engine, spans []ear.Span) {
	const length = 4
	loop := spans[len(spans)/2:]
	if len(loop) < length || loop[0].Chord.Symbol() == loop[length-1].Chord.Symbol() {
		return
	}
	e.Forget(0)
	for i := range 3 * length {
		if guess := e.Predict(make([]engine.Prediction, 1)); i >= 2*length {
			b.count("first guess right on a loop's third pass", ours, len(guess) > 0 && guess[0].Chord.Symbol() == loop[i%length].Chord.Symbol())
		}
		e.Hear(0, loop[i%length].Keys)
	}
}
