package graph

import (
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"

	"continuo/model/layer"
)

// size makes every group's bounds equal modulo 256, which gorgonia's own slices confuse.
const size = 256

// start makes a graph over groups of one shape, whose weights are all 1, all 2, and so on.
func start(groups ...string) (*Graph, *layer.Arena) {
	lay := func(a *layer.Arena) bool {
		for _, group := range groups {
			a.Matrix(group+".weight", 1, size, 0)
		}
		return true
	}
	weights, _ := layer.Lay(lay)
	gradient, _ := layer.Lay(lay)
	for i := range weights.Data {
		weights.Data[i] = float32(1 + i/size)
	}
	return New(weights, gradient), weights
}

func times(g *Graph, name string, a, b *Value) *Value {
	return g.Apply(Layer{
		Name: name, Size: size,
		Forward: func(out []float32, in [][]float32) { f32.Mul(out, in[0], in[1]) },
		Backward: func(dIn [][]float32, dOut []float32, in [][]float32) {
			f32.Mul(dIn[0], dOut, in[1])
			f32.Mul(dIn[1], dOut, in[0])
		},
	}, a, b)
}

func addSum(g *Graph, name string, v *Value) {
	g.AddLoss(name, func(dIn, in [][]float32) float32 {
		copy(dIn[0], slices.Repeat([]float32{1}, size))
		return f32.Sum(in[0])
	}, v)
}

func TestGroupsOfOneShapeStayApartAndGradientsSumWhereAValueFansOut(t *testing.T) {
	g, weights := start("a", "b", "c")
	ab := times(g, "ab", g.Weights("a"), g.Weights("b"))
	addSum(g, "first", ab)
	addSum(g, "second", times(g, "abc", ab, g.Weights("c")))
	if err := g.Compile(); err != nil {
		t.Fatal(err)
	}
	for _, a := range []float32{1, 5} { // the second run must see the changed weights
		copy(weights.Data, slices.Repeat([]float32{a}, size))
		total := slices.Repeat([]float32{100}, 3*size)
		loss, err := g.Run(total)
		if want := size * (a*2 + a*2*3); err != nil || loss != want {
			t.Fatalf("the loss is %v (%v), want %v", loss, err, want)
		}
		for group, want := range []float32{2 + 2*3, a + a*3, a * 2} {
			if got := total[group*size:][:size]; slices.Min(got) != 100+want || slices.Max(got) != 100+want {
				t.Errorf("group %d gained %v, want %v", group, got[0]-100, want)
			}
		}
	}
}

func TestANameUsedTwiceIsRefused(t *testing.T) {
	g, _ := start("a", "b", "c")
	addSum(g, "loss", times(g, "twin", times(g, "twin", g.Weights("a"), g.Weights("b")), g.Weights("c")))
	if err := g.Compile(); err == nil || !strings.Contains(err.Error(), "used twice") {
		t.Errorf("Compile returned %v", err)
	}
}

func TestCollidingHashesAreRefused(t *testing.T) {
	const one, other = "uimfhc", "peypvp" // found by search: gorgonia gives their nodes one hash
	g, _ := start(one, other)
	addSum(g, "loss", times(g, "product", g.Weights(one), g.Weights(other)))
	if err := g.Compile(); err == nil || !strings.Contains(err.Error(), "would merge") {
		t.Errorf("Compile returned %v", err)
	}
}
