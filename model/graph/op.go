package graph

import (
	"hash"
	"hash/crc32"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// op is a gorgonia operation that writes into a buffer of its own.
type op struct {
	name          string
	inputs        gorgonia.Nodes
	out           gorgonia.Value
	run           func(in [][]float32)
	differentiate func(output, dOutput *gorgonia.Node) gorgonia.Nodes
}

func floats(v gorgonia.Value) []float32 {
	if scalar, ok := v.Data().(float32); ok {
		return []float32{scalar}
	}
	return v.Data().([]float32)
}

func (o *op) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	in := make([][]float32, len(values))
	for i, v := range values {
		in[i] = floats(v)
	}
	o.run(in)
	return o.out, nil
}

func (o *op) Type() hm.Type {
	var signature []hm.Type
	for _, input := range o.inputs {
		signature = append(signature, input.Type())
	}
	return hm.NewFnType(append(signature, gorgonia.TypeOf(o.out))...)
}

func (o *op) DiffWRT(inputs int) []bool {
	all := make([]bool, inputs)
	for i := range all {
		all[i] = true
	}
	return all
}

func (o *op) SymDiff(_ gorgonia.Nodes, output, dOutput *gorgonia.Node) (gorgonia.Nodes, error) {
	return o.differentiate(output, dOutput), nil
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return o.out.Shape().Clone(), nil
}

func (o *op) Arity() int            { return len(o.inputs) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) WriteHash(h hash.Hash) { h.Write([]byte(o.name)) }
func (o *op) Hashcode() uint32      { return crc32.ChecksumIEEE([]byte(o.name)) }
func (o *op) String() string        { return o.name }
