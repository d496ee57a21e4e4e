package tunes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"continuo/model/music"
	"continuo/ports/corpus"
)

// maxMiB is the most that a JSON Lines file may hold, unpacked.
const maxMiB = 64

// record is one line of the file. Only pitches is required.
type record struct {
	Origin, ID, Meter          label
	Pitches, Durations, Onsets []float64
	Fold                       *int
}

// label is text that may have been written as a number.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*l = label(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

func readJSONLinesFile(path string) ([]music.Tune, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tunes, err := readJSONLines(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tunes, nil
}

// readJSONLines reads plain or gzipped text.
func readJSONLines(file io.Reader) (tunes []music.Tune, err error) {
	text, err := corpus.ReadText(file, maxMiB)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		tune, err := parse(line, number)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		tunes = append(tunes, tune)
	}
	return tunes, nil
}

func parse(line []byte, number int) (tune music.Tune, err error) {
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		return music.Tune{}, fmt.Errorf(`want one melody a line, such as {"pitches": [60, 62]}: %w`, err)
	}
	tune.Origin, tune.Fold = cmp.Or(string(r.Origin), "all"), noFold
	tune.Name = cmp.Or(string(r.ID), fmt.Sprint("line ", number))
	tune.Group = tune.Name
	if r.Fold != nil {
		if tune.Fold = *r.Fold; tune.Fold < 0 || tune.Fold >= foldCount {
			return music.Tune{}, fmt.Errorf("fold %d is not from 0 to %d", tune.Fold, foldCount-1)
		}
	}
	if metre, err := music.ParseMetre(string(r.Meter)); err == nil { // anything else is free metre
		tune.Metres = []music.MetreChange{{Metre: metre}}
	}
	tune.Notes, err = r.notes()
	return tune, err
}

// notes takes missing durations for quarter notes, and missing onsets to mean no rests.
func (r *record) notes() ([]music.Note, error) {
	count := len(r.Pitches)
	if count == 0 {
		return nil, errors.New("no pitches")
	}
	if r.Durations != nil && len(r.Durations) != count || r.Onsets != nil && len(r.Onsets) != count {
		return nil, fmt.Errorf("%d pitches, but %d durations and %d onsets", count, len(r.Durations), len(r.Onsets))
	}
	notes := make([]music.Note, count)
	var before music.Note
	for i, pitch := range r.Pitches {
		start, length := before.End, music.Beats(1)
		if r.Onsets != nil {
			start = music.Beats(r.Onsets[i])
		}
		if r.Durations != nil {
			length = music.Beats(r.Durations[i])
		}
		switch {
		case pitch < 0 || pitch > 127 || pitch != math.Trunc(pitch):
			return nil, fmt.Errorf("pitch %v is not a MIDI note from 0 to 127", pitch)
		case start < before.Start || length < 0:
			return nil, fmt.Errorf("note %d goes back in time", i+1)
		case start+length > corpus.MaxBeats:
			return nil, fmt.Errorf("over the limit of %.0f beats for a melody", corpus.MaxBeats)
		}
		notes[i] = music.Note{Start: start, End: start + length, Pitch: music.Pitch(pitch), Velocity: 80}
		before = notes[i]
	}
	return notes, nil
}
