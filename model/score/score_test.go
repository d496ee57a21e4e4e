package score

import (
	"math"
	"testing"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/music"
)

// parrot always samples the last frame, and charges a nat for each key that differs from it.
type parrot struct {
	model.Stream
	last music.Frame
}

func (*parrot) NewStream(model.Kind) model.Stream     { return &parrot{} }
func (*parrot) NewEmbedder() model.Embedder           { return nil }
func (p *parrot) Reset(model.Cue)                     { p.last = music.Frame{} }
func (p *parrot) Hear(frame music.Frame, _ model.Cue) { p.last = frame }
func (p *parrot) Sample(*model.Draw) music.Frame      { return p.last }
func (p *parrot) Score(frame music.Frame) float32 {
	return float32(frame.Sounding.Or(p.last.Sounding).Count() - frame.Sounding.And(p.last.Sounding).Count())
}

func TestFiguresOfAWorkedExample(t *testing.T) {
	// Right keys over all keys: 0/3, 3/3, 2/4, then rests after three keys and after none; and 0/1.
	examples := []*model.Example{
		dataset.Roll([]music.Keys{music.KeysOf(60, 64, 67), music.KeysOf(60, 64, 67), music.KeysOf(60, 64, 69), {}, {}}, 0),
		dataset.Roll([]music.Keys{music.KeysOf(60)}, 0), {},
	}
	const pooled, eq20, nll = 100 * 5.0 / 14, 100 * (0 + 1 + 0.5 + 0.25 + 1 + 0) / 6, (3 + 0 + 2 + 3 + 0 + 1) / 6.0
	f := Evaluate(&parrot{}, examples, 1, 0)
	if f.Frames != 6 {
		t.Fatal(f)
	}
	for name, pair := range map[string][2]float64{
		"nll": {f.NLL, nll}, "loss": {Loss(&parrot{}, examples), nll},
		"expected pooled": {f.ExpectedPooled, pooled}, "decoded pooled": {f.DecodedPooled, pooled}, "repeat pooled": {f.RepeatPooled, pooled},
		"expected eq20": {f.ExpectedEq20, eq20}, "decoded eq20": {f.DecodedEq20, eq20}, "repeat eq20": {f.RepeatEq20, eq20},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-9 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

type embedding func(music.Keys) model.Point

func (e embedding) Embed(keys music.Keys) model.Point { return e(keys) }

func TestGeometryTellsTheoryFromNoise(t *testing.T) {
	theory := Space(embedding(func(keys music.Keys) model.Point {
		root := keys.Lowest()
		sin, cos := math.Sincos(2 * math.Pi * float64(7*root%12) / 12)
		return model.Point{float32(sin), float32(cos), float32(keys.Window(root+3, 1)), 0.5 * float32(root/12)}
	}))
	if theory.Octaves != 100 || theory.Analogies != 100 || theory.FifthsOrder < 0.95 || theory.Fifths[0] <= theory.Fifths[1] {
		t.Errorf("a space built from theory has %+v", theory)
	}
	noise := Space(embedding(func(keys music.Keys) (p model.Point) {
		for i := range p {
			p[i] = float32(keys.Hash() >> i & 1)
		}
		return p
	}))
	if noise.Octaves > 25 || noise.Analogies > 25 || math.Abs(noise.FifthsOrder) > 0.4 {
		t.Errorf("noise has %+v", noise)
	}
	if flat := Space(embedding(func(music.Keys) model.Point { return model.Point{} })); flat.FifthsOrder != 0 {
		t.Errorf("one point has %+v", flat)
	}
}
