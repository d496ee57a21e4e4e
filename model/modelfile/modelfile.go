// Package modelfile stores named float32 tensors as safetensors, with the
// format version and the architecture in the metadata.
package modelfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/google/renameio/v2/maybe"
	"github.com/nlpodyssey/safetensors"
)

const (
	// Version is the newest format that this release reads, and the one it writes.
	Version = 1
	// MaxBytes is the size of the largest file that Read accepts.
	MaxBytes = 1 << 30

	versionKey = "continuo.format"
	archKey    = "continuo.arch"
)

// Tensor is an array of finite numbers in row-major order.
type Tensor struct {
	Shape []int
	Data  []float32
}

// File is the contents of a model file.
type File struct {
	Arch    string
	Meta    map[string]string
	Tensors map[string]Tensor
}

// New returns a file with nothing in it.
func New(arch string) *File { return &File{arch, map[string]string{}, map[string]Tensor{}} }

// Vector returns a tensor of one dimension, which shares the data.
func Vector(data []float32) Tensor { return Tensor{[]int{len(data)}, data} }

// Read opens a model file. Its errors name the path.
func Read(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s: a model file may be 1 GiB at most", path)
	}
	var data bytes.Buffer
	data.Grow(int(info.Size()) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(source, MaxBytes)); err != nil {
		return nil, err
	}
	file, err := Decode(data.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Decode parses a model file held in memory.
func Decode(data []byte) (*File, error) {
	_, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("not a safetensors model file, or a damaged one: %w", err)
	}
	file := &File{Arch: header.Metadata()[archKey], Meta: header.Metadata(), Tensors: map[string]Tensor{}}
	switch version, _ := strconv.Atoi(file.Meta[versionKey]); {
	case version < 1 || file.Arch == "":
		return nil, errors.New("a safetensors file, but not a Continuo model")
	case version > Version:
		return nil, fmt.Errorf("model format %d needs a newer Continuo; this one reads up to %d", version, Version)
	}
	delete(file.Meta, versionKey)
	delete(file.Meta, archKey)
	stored, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("damaged model file: %w", err)
	}
	for _, named := range stored.Tensors() {
		if file.Tensors[named.Name], err = decodeTensor(named.TensorView); err != nil {
			return nil, fmt.Errorf("tensor %q %w", named.Name, err)
		}
	}
	return file, nil
}

func decodeTensor(view safetensors.TensorView) (Tensor, error) {
	if view.DType() != safetensors.F32 {
		return Tensor{}, errors.New("is not float32")
	}
	tensor := Tensor{Data: make([]float32, len(view.Data())/4)}
	for _, size := range view.Shape() {
		tensor.Shape = append(tensor.Shape, int(min(size, MaxBytes)))
	}
	for i := range tensor.Data {
		bits := binary.LittleEndian.Uint32(view.Data()[4*i:])
		if bits>>23&0xFF == 0xFF {
			return Tensor{}, errors.New("holds a number that is not finite")
		}
		tensor.Data[i] = math.Float32frombits(bits)
	}
	return tensor, nil
}

// Tensor returns the data of a tensor that must have the given shape.
func (f *File) Tensor(name string, shape ...int) ([]float32, error) {
	tensor, found := f.Tensors[name]
	if !found {
		return nil, fmt.Errorf("the model has no tensor %q", name)
	}
	if !slices.Equal(tensor.Shape, shape) {
		return nil, fmt.Errorf("tensor %q has shape %v where %v is needed", name, tensor.Shape, shape)
	}
	return tensor.Data, nil
}

// Encode returns the file's bytes.
func (f *File) Encode() ([]byte, error) {
	meta := map[string]string{versionKey: strconv.Itoa(Version), archKey: f.Arch}
	maps.Copy(meta, f.Meta)
	views := map[string]safetensors.TensorView{}
	for name, tensor := range f.Tensors {
		shape := make([]uint64, len(tensor.Shape))
		for i, size := range tensor.Shape {
			shape[i] = uint64(size)
		}
		data, err := binary.Append(nil, binary.LittleEndian, tensor.Data)
		if err == nil {
			views[name], err = safetensors.NewTensorView(safetensors.F32, shape, data)
		}
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
	}
	return safetensors.Serialize(views, meta)
}

// Write saves the file whole or not at all.
func (f *File) Write(path string) error {
	data, err := f.Encode()
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o644)
}
