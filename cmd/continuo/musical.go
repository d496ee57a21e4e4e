package main

import (
	"continuo/configs"
	"continuo/daemon/musical"
	"continuo/model/music"
	"continuo/model/saved"
)

// musicalFigures is eval --musical. train is the corpus's train split, which the chord baselines learn from.
func musicalFigures(m *saved.Model, pieces, train []music.Piece, seed uint64) (musical.Figures, error) {
	settings := configs.Defaults()
	settings.Seed = seed
	return musical.Judge{Train: train, Settings: settings}.Run(m, pieces)
}
