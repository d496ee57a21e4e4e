package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"continuo/model/music"
)

const maxBenchmarkMiB = 256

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
	splits, err := decodeBenchmark(file)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable benchmark: %w", path, err)
	}
	return splits, nil
}

func decodeBenchmark(source io.Reader) (map[music.Split][][]music.Keys, error) {
	data, err := ReadText(source, maxBenchmarkMiB)
	if err != nil {
		return nil, err
	}
	var rolls struct{ Train, Valid, Test [][][]float32 } // exports from NumPy write 60.0
	if err := json.Unmarshal(data, &rolls); err != nil {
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
