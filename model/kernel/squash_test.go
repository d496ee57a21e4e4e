package kernel

import (
	"math"
	"testing"
)

func TestSquashingMatchesTheMathLibrary(t *testing.T) {
	src := []float32{1e30, -1e30, float32(math.Inf(1)), float32(math.Inf(-1))}
	for x := float32(-30); x < 30; x += 0.0173 {
		src = append(src, x)
	}
	const sentinel = 7
	sigmoids, tanhs := append(make([]float32, len(src)), sentinel), append(make([]float32, len(src)), sentinel)
	Sigmoid(sigmoids[:len(src)], src)
	Tanh(tanhs[:len(src)], src)
	for i, x := range src {
		if !(math.Abs(float64(sigmoids[i])-1/(1+math.Exp(-float64(x)))) < 2e-6 && math.Abs(float64(tanhs[i])-math.Tanh(float64(x))) < 4e-6) {
			t.Fatalf("%v gives %v and %v", x, sigmoids[i], tanhs[i])
		}
	}
	if sigmoids[len(src)] != sentinel || tanhs[len(src)] != sentinel {
		t.Error("wrote past the end")
	}
}
