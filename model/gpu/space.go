//go:build gpu

package gpu

import (
	"gorgonia.org/cu"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
	"continuo/model/space"
)

// placed is what both networks have on the device. It is a space.Accelerator.
type placed struct {
	weights *holding
	// steps is set if single steps, embeddings and searches go to the device, as well as work in bulk.
	steps bool
	// newEmbed makes a call that embeds so many chords.
	newEmbed func(chords int) *call[music.Keys, model.Point]
	embedAll func([]music.Keys, []model.Point) bool
}

func (p *placed) embedWith(batch int, kernels func(b *builder, count int, chords, points cu.DevicePtr)) {
	p.newEmbed = func(count int) *call[music.Keys, model.Point] {
		return newCall[music.Keys, model.Point](p.weights, count, count, func(b *builder, in, out cu.DevicePtr) { kernels(b, count, in, out) })
	}
	p.embedAll = inBatches(func() *call[music.Keys, model.Point] { return p.newEmbed(batch) })
}

func (p *placed) EmbedAll(chords []music.Keys, points []model.Point) bool {
	folded := make([]music.Keys, len(chords))
	for i, keys := range chords {
		folded[i] = keys.OnPiano()
	}
	return p.embedAll(folded, points)
}

type embedder struct {
	cpu   model.Embedder
	call  *call[music.Keys, model.Point]
	keys  music.Keys
	point model.Point
}

func (p *placed) newEmbedder(cpu model.Embedder) model.Embedder {
	if !p.steps {
		return cpu
	}
	return &embedder{cpu: cpu, call: p.newEmbed(1)}
}

func (e *embedder) Embed(keys music.Keys) model.Point {
	if e.keys = keys.OnPiano(); e.call.run(one(&e.keys), one(&e.point)) {
		return e.point
	}
	return e.cpu.Embed(keys)
}

// searchBatch is how many points are searched at once.
const searchBatch = 1024

type index struct {
	newSearch func() func(*model.Point, []float32) bool
	matchAll  func([]model.Point, []space.Match) bool
}

func (i index) NewSearch() func(*model.Point, []float32) bool { return i.newSearch() }

func (i index) MatchAll(points []model.Point, matches []space.Match) bool {
	return i.matchAll(points, matches)
}

func (p *placed) NewIndex(centre model.Point, tables []kernel.Matrix, shapes int) space.Index {
	var all []float32
	for _, table := range tables {
		all = append(all, table.Flat()...)
	}
	var centreThere, tablesThere cu.DevicePtr
	held, width := p.weights.hold(nil, func(b *builder) { centreThere, tablesThere = upload(b, centre[:]), upload(b, all) }), tables[0].Cols
	search := func(b *builder, count int, points, cosines, matches cu.DevicePtr) {
		b.launch("search", count, 1, points, centreThere, tablesThere, len(tables) == 1, shapes, width, cosines, matches)
	}
	return index{
		newSearch: func() func(*model.Point, []float32) bool {
			if !p.steps {
				return nil
			}
			c := newCall[model.Point, float32](held, 1, 12*width, func(b *builder, in, out cu.DevicePtr) { search(b, 1, in, out, 0) })
			return func(point *model.Point, cosines []float32) bool { return c.run(one(point), cosines) }
		},
		matchAll: inBatches(func() *call[model.Point, space.Match] {
			return newCall[model.Point, space.Match](held, searchBatch, searchBatch, func(b *builder, in, out cu.DevicePtr) { search(b, searchBatch, in, 0, out) })
		}),
	}
}
