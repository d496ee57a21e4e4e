// Package tunes reads single-line melodies from JSON Lines files and from MIDI files.
package tunes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuo/model/music"
	"continuo/ports/corpus"
)

const foldCount, noFold = 10, -1

// Load reads JSON Lines files, MIDI files, and folders or archives of MIDI files.
// Line explains track. A MIDI file's origin is the name of the path it was found
// under, but a folder given alone stands for the folders and archives inside it.
// Tunes that name no fold are dealt one. It is an error if there is no tune at all.
func Load(track int, paths ...string) (tunes []music.Tune, skipped []corpus.Skipped, err error) {
	if len(paths) == 1 {
		paths = children(paths[0])
	}
	for _, path := range paths {
		var found []music.Tune
		var left []corpus.Skipped
		if IsJSONLines(path) {
			found, err = readJSONLinesFile(path)
		} else {
			found, left, err = readMIDI(path, track)
		}
		if err != nil {
			return nil, nil, err
		}
		tunes, skipped = append(tunes, found...), append(skipped, left...)
	}
	switch {
	case len(tunes) > 0:
		deal(tunes)
		return tunes, skipped, nil
	case len(skipped) > 0:
		return nil, nil, fmt.Errorf("no melody found: %s", skipped[0])
	}
	return nil, nil, errors.New("no melody found: give a .jsonl or .jsonl.gz file, MIDI files, or folders of MIDI files")
}

// IsJSONLines reports whether path is named like a JSON Lines file.
func IsJSONLines(path string) bool {
	return endsIn(path, ".jsonl", ".jsonl.gz", ".ndjson", ".json", ".json.gz")
}

// IsMusic reports whether Load would read a file of this name.
func IsMusic(path string) bool { return IsJSONLines(path) || corpus.IsMusic(path) }

func endsIn(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(strings.ToLower(name), s) })
}

// children returns the music directly inside a folder that holds folders or archives, and otherwise the path itself.
func children(path string) []string {
	entries, _ := os.ReadDir(path) // whatever is wrong with the path is reported when it is read
	var inside []string
	nested := false
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" {
			continue
		}
		if isCollection(child) {
			inside, nested = append(inside, child), true
		} else if corpus.IsMusic(child) {
			inside = append(inside, child)
		}
	}
	if !nested {
		return []string{path}
	}
	return inside
}

func isCollection(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || endsIn(path, ".tar.gz", ".tgz"))
}

// originOf names a folder or archive, or the folder that a file is in.
func originOf(path string) (string, error) {
	path, err := filepath.Abs(path)
	if !isCollection(path) {
		path = filepath.Dir(path)
	}
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".tar.gz"), ".tgz"), err
}

func readMIDI(path string, track int) ([]music.Tune, []corpus.Skipped, error) {
	origin, err := originOf(path)
	if err != nil {
		return nil, nil, err
	}
	pieces, skipped, err := corpus.Load(path)
	var tunes []music.Tune
	for _, piece := range pieces {
		line, err := Line(piece.Notes, track)
		if err != nil {
			skipped = append(skipped, corpus.Skipped{Path: piece.Name, Reason: err.Error()})
			continue
		}
		piece.Notes, piece.Labels, piece.Pedal = line, nil, nil
		tunes = append(tunes, music.Tune{Piece: piece, Origin: origin, Fold: noFold})
	}
	return tunes, skipped, err
}

// deal gives folds in turn within each origin, keeping a group together.
func deal(tunes []music.Tune) {
	folds, dealt := map[[2]string]int{}, map[string]int{}
	for i := range tunes {
		t := &tunes[i]
		if t.Fold != noFold {
			continue
		}
		group := [2]string{t.Origin, t.Group}
		if _, known := folds[group]; !known {
			folds[group] = dealt[t.Origin] % foldCount
			dealt[t.Origin]++
		}
		t.Fold = folds[group]
	}
}
