package drbm

import (
	"errors"
	"strconv"

	"github.com/tphakala/simd/f32"

	"continuo/model/modelfile"
	"continuo/model/music"
)

// Arch names this model in a model file.
const Arch = "melody-drbm"

// File returns the machine as it is stored.
func (m *Machine) File() *modelfile.File {
	return &modelfile.File{
		Arch:    Arch,
		Meta:    map[string]string{"order": strconv.Itoa(m.Order), "low": strconv.Itoa(int(m.Low)), "pitches": strconv.Itoa(m.Pitches)},
		Tensors: map[string]modelfile.Tensor{"parameters": modelfile.Vector(m.All)},
	}
}

// Load is the inverse of File.
func Load(file *modelfile.File) (*Machine, error) {
	number := func(key string) int {
		n, err := strconv.ParseUint(file.Meta[key], 10, 8)
		if err != nil {
			return -1
		}
		return int(n)
	}
	order, low, pitches := number("order"), number("low"), number("pitches")
	if order < 1 || low < 0 || pitches < 12 || low+pitches > 128 {
		return nil, errors.New("the model is damaged: its order or range is impossible")
	}
	all, err := file.Tensor("parameters", Size(order, pitches))
	if err != nil {
		return nil, err
	}
	if f32.MaxAbs(all) > 1e4 {
		return nil, errors.New("the model is damaged: its weights are too large")
	}
	return New(order, music.Pitch(low), pitches, all), nil
}
