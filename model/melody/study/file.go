package study

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"continuo/model/melody"
	"continuo/model/melody/drbm"
	"continuo/model/melody/ngram"
	"continuo/model/modelfile"
)

// Architectures in model files, beside those of the melody and drbm packages.
const (
	ngramArch      = "melody-ngram"
	classifierArch = "melody-classifier"
	panelArch      = "melody-panel"
)

var errDamaged = errors.New("the melody model is damaged")

type stored interface {
	// File returns the model as it is stored.
	File() *modelfile.File
}

func (g *pitchGrams) File() *modelfile.File {
	file := modelfile.New(ngramArch)
	file.Meta["order"] = strconv.Itoa(g.order)
	melody.StoreLines(file, g.lines)
	return file
}

// LoadPredictor is the inverse of a Predictor's File.
func LoadPredictor(file *modelfile.File) (Predictor, error) {
	switch file.Arch {
	case melody.Arch:
		model, err := melody.Load(file)
		return best{model}, err
	case drbm.Arch:
		machine, err := drbm.Load(file)
		return Machine{machine}, err
	case ngramArch:
		order, _ := strconv.Atoi(file.Meta["order"])
		if order < 1 || order > MaxOrder {
			return nil, errDamaged
		}
		lines, err := melody.LoadLines(file)
		return newPitchGrams(lines, order), err
	case classifierArch:
		return nil, errors.New("this model is a classifier, for `melody classify`")
	}
	return nil, fmt.Errorf("a model of architecture %q is not a melody model", file.Arch)
}

func (all predictors) parts() (files []*modelfile.File) {
	for _, p := range all {
		files = append(files, p.File())
	}
	return files
}

// parts gives each class the views' weights and its bias, and its tunes: each
// one's length, then its symbols view by view.
func (p *panel) parts() (files []*modelfile.File) {
	for class, readings := range p.readings {
		var data []float32
		for _, r := range readings {
			data = append(data, float32(len(r[0])))
			for _, s := range slices.Concat(r...) {
				data = append(data, float32(s))
			}
		}
		file := modelfile.New(panelArch)
		file.Tensors["tunes"] = modelfile.Vector(data)
		file.Tensors["weights"] = modelfile.Vector(append(slices.Clone(p.weights[:viewCount]), p.weights[viewCount+class]))
		files = append(files, file)
	}
	return files
}

func loadPanel(parts []*modelfile.File) (*panel, error) {
	readings, weights := make([][]reading, len(parts)), make([]float32, viewCount+len(parts))
	for class, part := range parts {
		own, err := part.Tensor("weights", viewCount+1)
		if err != nil {
			return nil, err
		}
		copy(weights, own[:viewCount])
		weights[viewCount+class] = own[viewCount]
		if readings[class], err = loadReadings(part.Tensors["tunes"].Data); err != nil {
			return nil, err
		}
	}
	p := newPanel(readings)
	p.weights = weights
	return p, nil
}

func loadReadings(data []float32) (readings []reading, err error) {
	for len(data) > 0 {
		if data[0] < 1 || float64(data[0])*float64(len(views))+float64(len(wholeViews)) >= float64(len(data)) {
			return nil, errDamaged
		}
		length, r := int(data[0]), make(reading, viewCount)
		data = data[1:]
		for v := range r {
			if v == len(views) {
				length = 1
			}
			for _, s := range data[:length] {
				r[v] = append(r[v], ngram.Symbol(s))
			}
			data = data[length:]
		}
		readings = append(readings, r)
	}
	return readings, nil
}

// File returns the classifier as it is stored: each class's part under the prefix "NUMBER/".
func (c *Classifier) File() *modelfile.File {
	file := modelfile.New(classifierArch)
	for class, part := range c.judge.parts() {
		prefix := fmt.Sprint(class, "/")
		file.Meta[prefix+"class"], file.Meta[prefix+"arch"] = c.Classes[class], part.Arch
		for key, value := range part.Meta {
			file.Meta[prefix+key] = value
		}
		for name, tensor := range part.Tensors {
			file.Tensors[prefix+name] = tensor
		}
	}
	return file
}

func under[V any](prefix string, all map[string]V) map[string]V {
	found := map[string]V{}
	for key, value := range all {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

// LoadClassifier is the inverse of a Classifier's File.
func LoadClassifier(file *modelfile.File) (c *Classifier, err error) {
	if file.Arch != classifierArch {
		return nil, fmt.Errorf("a model of architecture %q is not a classifier: make one with `melody train --classifier`", file.Arch)
	}
	c = &Classifier{}
	var parts []*modelfile.File
	for prefix := "0/"; file.Meta[prefix+"arch"] != ""; prefix = fmt.Sprint(len(parts), "/") {
		meta := under(prefix, file.Meta)
		c.Classes = append(c.Classes, meta["class"])
		parts = append(parts, &modelfile.File{Arch: meta["arch"], Meta: meta, Tensors: under(prefix, file.Tensors)})
	}
	if len(parts) == 0 {
		return nil, errDamaged
	}
	if parts[0].Arch == panelArch {
		c.judge, err = loadPanel(parts)
		return c, err
	}
	all := make(predictors, len(parts))
	for class, part := range parts {
		if all[class], err = LoadPredictor(part); err != nil {
			return nil, err
		}
	}
	c.judge = all
	return c, nil
}
