package ngram

import (
	"math"
	"math/rand/v2"
	"testing"
)

const alphabet = 5

func randomSequences(seed uint64, count int) (all [][]Symbol) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		sequence := make([]Symbol, 1+random.IntN(20))
		for i := range sequence {
			sequence[i] = Symbol(random.IntN(alphabet) - 2)
		}
		all = append(all, sequence)
	}
	return all
}

func TestChancesSumToOne(t *testing.T) {
	for _, depth := range []int{0, 1, 3, MaxDepth} {
		counts := New(depth)
		for _, sequence := range randomSequences(1, 30) {
			match := counts.Match(sequence)
			var sum float32
			rest := match.Blend(func(_ int, _ Symbol, p float32) { sum += p })
			if math.Abs(float64(sum+rest)-1) > 1e-5 || rest <= 0 {
				t.Fatalf("depth %d: followers %v, rest %v", depth, sum, rest)
			}
			counts.Add(sequence)
		}
	}
}

func TestKneserNeyByHand(t *testing.T) {
	counts := New(1)
	counts.Add([]Symbol{1, 2, 1, 2})
	// With no context, 1 follows two contexts and 2 follows one; the rest is (1 + 2*0.75) / 4.
	lowOne, lowTwo := 1.25/4+0.625/10, 0.25/4+0.625/10
	first, second := 0.25/2+1.75/2*lowOne, 1.25/3+1.75/3*lowTwo
	if got, want := counts.Bits([]Symbol{1, 2}, 10), -math.Log2(first*second); math.Abs(got-want) > 1e-5 {
		t.Errorf("%v bits, want %v", got, want)
	}
}

func TestRemoveUndoesAdd(t *testing.T) {
	sequences := randomSequences(2, 20)
	all, half := New(4), New(4)
	for _, sequence := range sequences {
		all.Add(sequence)
	}
	for i := range 10 {
		all.Remove(sequences[i])
		half.Add(sequences[10+i])
	}
	for _, sequence := range sequences {
		if got, want := all.Bits(sequence, alphabet), half.Bits(sequence, alphabet); math.Abs(got-want) > 1e-4 {
			t.Fatalf("%v: %v bits, want %v", sequence, got, want)
		}
	}
}
