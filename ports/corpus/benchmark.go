package corpus

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"continuo/model/music"
)

// maxBenchmarkBytes bounds the JSON after unzipping.
const maxBenchmarkBytes = 256 << 20

// IsBenchmark reports whether path is named like a benchmark: .json or .json.gz.
func IsBenchmark(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".json")
}

// ReadBenchmark reads {"train": [piece...], "valid": [...], "test": [...]},
// where a piece is a list of frames and a frame a list of MIDI pitches.
func ReadBenchmark(path string) (map[music.Split][][]music.Keys, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	splits, err := decodeBenchmark(file, strings.HasSuffix(strings.ToLower(path), ".gz"))
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable benchmark: %w", path, err)
	}
	return splits, nil
}

func decodeBenchmark(source io.Reader, zipped bool) (map[music.Split][][]music.Keys, error) {
	if zipped {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return nil, err
		}
		source = unzipped
	}
	data, err := io.ReadAll(io.LimitReader(source, maxBenchmarkBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBenchmarkBytes {
		return nil, fmt.Errorf("over the limit of %d MiB of JSON", maxBenchmarkBytes>>20)
	}
	var rolls struct{ Train, Valid, Test [][][]float32 } // exports from NumPy write 60.0
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &rolls); err != nil {
		return nil, fmt.Errorf("want train, valid and test lists of pieces, each a list of lists of pitches: %w", err)
	}
	splits := map[music.Split][][]music.Keys{}
	for split, pieces := range [...][][][]float32{music.Train: rolls.Train, music.Valid: rolls.Valid, music.Test: rolls.Test} {
		for number, roll := range pieces {
			frames, err := framesOf(roll)
			if err != nil {
				return nil, fmt.Errorf("%s piece %d: %w", music.SplitNames[split], number+1, err)
			}
			splits[music.Split(split)] = append(splits[music.Split(split)], frames)
		}
	}
	if len(splits) == 0 {
		return nil, errors.New("it has no train, valid or test pieces")
	}
	return splits, nil
}

func framesOf(roll [][]float32) ([]music.Keys, error) {
	frames := make([]music.Keys, len(roll))
	for i, pitches := range roll {
		for _, pitch := range pitches {
			if pitch < 0 || pitch > 127 || pitch != float32(int(pitch)) {
				return nil, fmt.Errorf("frame %d: %v is not a MIDI pitch", i+1, pitch)
			}
			frames[i] = frames[i].With(music.Pitch(pitch))
		}
	}
	return frames, nil
}
