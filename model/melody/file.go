package melody

import (
	_ "embed"
	"errors"
	"fmt"
	"sync"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// Arch names this model in a model file.
const Arch = "melody-best"

// builtinFile is made by the command in docs/melody.md.
//
//go:embed builtin.safetensors
var builtinFile []byte

var builtin = sync.OnceValue(func() *Model {
	file, err := modelfile.Decode(builtinFile)
	if err != nil {
		panic(err)
	}
	m, err := Load(file)
	if err != nil {
		panic(err)
	}
	return m
})

// Builtin returns the shipped model, which is decoded on the first call.
func Builtin() *Model { return builtin() }

// File returns the model as it is stored. One with a library holds its training pitches.
func (m *Model) File() *modelfile.File {
	file := modelfile.New(Arch)
	file.Tensors["network"] = modelfile.Vector(m.network.all)
	if m.library != nil {
		StoreLines(file, m.library.lines)
	}
	return file
}

// Load is the inverse of File.
func Load(file *modelfile.File) (*Model, error) {
	if file.Arch != Arch {
		return nil, fmt.Errorf("the model's architecture is %q, not %q", file.Arch, Arch)
	}
	m := &Model{}
	if _, found := file.Tensors[linesTensor]; found {
		lines, err := LoadLines(file)
		if err != nil {
			return nil, err
		}
		m.library = newLibrary(lines)
	}
	stored, err := file.Tensor("network", networkSize(m.origins()))
	if err != nil {
		return nil, err
	}
	if f32.MaxAbs(stored) > 1e4 {
		return nil, errors.New("the model is damaged: its weights are too large")
	}
	weights := kernel.Floats(len(stored))
	copy(weights, stored)
	m.network = newNetwork(weights)
	return m, nil
}

// linesTensor holds each line's pitches after a marker: minus the number of its origin, from 1.
const linesTensor = "lines"

func originKey(number int) string { return fmt.Sprint("origin.", number) }

// StoreLines adds lines to a model file.
func StoreLines(file *modelfile.File, lines []Line) {
	numbers := map[string]int{}
	var data []float32
	for _, line := range lines {
		if numbers[line.Origin] == 0 {
			numbers[line.Origin] = len(numbers) + 1
			file.Meta[originKey(len(numbers))] = line.Origin
		}
		data = append(data, -float32(numbers[line.Origin]))
		for _, p := range line.Pitches {
			data = append(data, float32(p))
		}
	}
	file.Tensors[linesTensor] = modelfile.Vector(data)
}

// LoadLines is the inverse of StoreLines.
func LoadLines(file *modelfile.File) (lines []Line, err error) {
	data := file.Tensors[linesTensor].Data
	if len(data) == 0 || data[0] >= 0 || f32.Max(data) > 127 {
		return nil, errors.New("the model is damaged: its melodies cannot be read")
	}
	for _, value := range data {
		if value < 0 {
			lines = append(lines, Line{Origin: file.Meta[originKey(int(-value))]})
			continue
		}
		last := &lines[len(lines)-1]
		last.Pitches = append(last.Pitches, music.Pitch(value))
	}
	return lines, nil
}
