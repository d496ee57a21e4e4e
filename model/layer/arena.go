// Package layer holds the arithmetic that networks share. Live play and
// training run the same forward code; each layer's gradient stands beside it.
package layer

import (
	"math/rand/v2"
	"strings"

	"continuo/model/kernel"
	"continuo/model/modelfile"
)

// Arena keeps all of a network's weights, or their gradients, in one slice.
type Arena struct {
	Data    []float32
	tensors []tensor
	used    int
}

type tensor struct {
	name       string
	rows, cols int
	from       int
	spread     float32
}

// Lay makes an arena of zeros for whatever build asks of it.
// build runs twice: once to measure, and once to bind.
func Lay[T any](build func(*Arena) T) (*Arena, T) {
	var measure Arena
	build(&measure)
	arena := &Arena{Data: kernel.Floats(measure.used)}
	return arena, build(arena)
}

// Matrix claims room for a tensor whose first values lie within ±spread.
func (a *Arena) Matrix(name string, rows, cols int, spread float32) kernel.Matrix {
	const cacheLine = 16
	t := tensor{name, rows, cols, a.used, spread}
	a.tensors = append(a.tensors, t)
	a.used += (rows*cols + cacheLine - 1) / cacheLine * cacheLine
	if a.Data == nil {
		return kernel.Matrix{}
	}
	return kernel.Dense(a.of(t), cols)
}

func (a *Arena) of(t tensor) []float32 { return a.Data[t.from : t.from+t.rows*t.cols] }

// Span returns the range of Data that holds the tensors named "group.*", which must be neighbours.
func (a *Arena) Span(group string) (from, to int) {
	from = len(a.Data)
	for _, t := range a.tensors {
		if strings.HasPrefix(t.name, group+".") {
			from, to = min(from, t.from), t.from+t.rows*t.cols
		}
	}
	return from, to
}

// Each visits the tensors in the order they were claimed, with each one's offset in Data.
func (a *Arena) Each(visit func(name string, offset int, values []float32)) {
	for _, t := range a.tensors {
		visit(t.name, t.from, a.of(t))
	}
}

// Randomise gives every tensor its first values.
func (a *Arena) Randomise(random *rand.Rand) {
	for _, t := range a.tensors {
		values := a.of(t)
		for i := range values {
			values[i] = t.spread * (2*random.Float32() - 1)
		}
	}
}

// Store adds the tensors to a file, which shares their memory.
func (a *Arena) Store(file *modelfile.File) {
	for _, t := range a.tensors {
		file.Tensors[t.name] = modelfile.Tensor{Shape: []int{t.rows, t.cols}, Data: a.of(t)}
	}
}

// Load copies every tensor from a file.
func (a *Arena) Load(file *modelfile.File) error {
	for _, t := range a.tensors {
		data, err := file.Tensor(t.name, t.rows, t.cols)
		if err != nil {
			return err
		}
		copy(a.of(t), data)
	}
	return nil
}
