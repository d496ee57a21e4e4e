// Package saved opens and writes whole models: a network of any architecture with its chord vocabulary.
package saved

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"continuo/model"
	"continuo/model/lanes"
	"continuo/model/modelfile"
	"continuo/model/space"
	"continuo/model/thesis"
	"continuo/model/words"
)

// Default names the built-in model wherever a path is asked for.
const Default = "default"

// Architectures lists the kinds of network that a model may hold.
var Architectures = []string{lanes.Arch, thesis.Arch, thesis.SimpleArch, words.SkipGram, words.CBOW, words.GloVe}

//go:embed default.safetensors
var builtIn []byte

// Network is a network that can be written to a model file.
type Network interface {
	model.Network
	Store(*modelfile.File)
}

// Model is what a model file holds.
type Model struct {
	Network    Network
	Vocabulary space.Vocabulary
}

// Open reads a model file, or the built-in model if the path is Default or empty.
func Open(path string) (*Model, error) {
	read := modelfile.Read
	if path == "" || strings.EqualFold(path, Default) {
		read = func(string) (*modelfile.File, error) { return modelfile.Decode(builtIn) }
	}
	file, err := read(path)
	if err != nil {
		return nil, err
	}
	m, err := FromFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(path, Default), err)
	}
	return m, nil
}

// FromFile builds the model that a file describes.
func FromFile(file *modelfile.File) (m *Model, err error) {
	m = &Model{}
	switch file.Arch {
	case lanes.Arch:
		m.Network, err = lanes.Load(file)
	case thesis.Arch, thesis.SimpleArch:
		m.Network, err = thesis.Load(file)
	case words.SkipGram, words.CBOW, words.GloVe:
		m.Network, err = words.Load(file)
	default:
		err = fmt.Errorf("a file of kind %q is not a model that plays chords", file.Arch)
	}
	if err == nil {
		m.Vocabulary, err = space.LoadVocabulary(file)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) file() *modelfile.File {
	file := modelfile.New("")
	m.Network.Store(file)
	m.Vocabulary.Store(file)
	return file
}

// Arch returns which of Architectures the network is.
func (m *Model) Arch() string { return m.file().Arch }

// Write saves the model whole or not at all.
func (m *Model) Write(path string) error { return m.file().Write(path) }
