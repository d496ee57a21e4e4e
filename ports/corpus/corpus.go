// Package corpus reads training and test data: MIDI files, folders and archives
// of them, and piano-roll benchmarks.
package corpus

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// MaxBeats bounds a piece, whose cost in frames follows its beats and not its
// bytes or hours. It is 12 hours at 300 BPM.
const MaxBeats music.Beats = 12 * 60 * 300

// CheckLength refuses a file that is too long to be turned into frames.
func CheckLength(file *midifile.File) error {
	if file.Beats(file.End()) > MaxBeats {
		return fmt.Errorf("over the limit of %.0f beats for a piece", MaxBeats)
	}
	return nil
}

// Skipped is a file that gave no piece.
type Skipped struct {
	Path   string `json:"path"` // a member of an archive is ARCHIVE/MEMBER
	Reason string `json:"reason"`
}

// String quotes the path, since a file's name may hold control characters.
func (s Skipped) String() string { return fmt.Sprintf("%q: %s", s.Path, s.Reason) }

// loaded is what became of one file.
type loaded[T any] struct {
	path        string
	digest      T
	fingerprint [sha256.Size]byte
	err         error
}

// Load is Scan for whole pieces.
func Load(paths ...string) ([]music.Piece, []Skipped, error) {
	return Scan(paths, func(e *Entry) (music.Piece, error) { return e.Piece, nil })
}

// Scan reads MIDI files, folders of them at any depth, and .tar.gz archives, on
// all cores, and keeps only what digest makes of each. Results come in the order
// of paths, and by path within each, so an archive and its unpacked folder give
// the same list. Broken files, files with no pitched notes, repeats of the same
// notes and files that digest refuses are skipped. It is an error if one of
// paths does not exist, but not if there are no pieces.
func Scan[T any](paths []string, digest func(*Entry) (T, error)) (digests []T, skipped []Skipped, err error) {
	firstWith := map[[sha256.Size]byte]string{}
	for _, root := range paths {
		files, err := scanRoot(root, digest)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			if first, seen := firstWith[file.fingerprint]; seen && file.err == nil {
				file.err = fmt.Errorf("the same notes as %q", first)
			}
			if file.err != nil {
				skipped = append(skipped, Skipped{file.path, file.err.Error()})
				continue
			}
			firstWith[file.fingerprint] = file.path
			digests = append(digests, file.digest)
		}
	}
	return digests, skipped, nil
}

func scanRoot[T any](root string, digest func(*Entry) (T, error)) ([]*loaded[T], error) {
	var files []*loaded[T]
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	err := walk(root, func(path string, read reader) {
		file := &loaded[T]{path: path}
		files = append(files, file)
		workers.Go(func() error {
			var entry *Entry
			if entry, file.err = readEntry(root, path, read); entry != nil {
				file.fingerprint = fingerprint(entry.Notes)
				file.digest, file.err = digest(entry)
			}
			return nil
		})
	})
	_ = workers.Wait() // each file keeps its own error
	slices.SortStableFunc(files, func(a, b *loaded[T]) int {
		return strings.Compare(filepath.ToSlash(a.path), filepath.ToSlash(b.path))
	})
	return files, err
}

// jazzTake matches what follows the title in the name of a jazz solo.
var jazzTake = regexp.MustCompile(`-\d+\.[^.]*$`)

func readEntry(root, location string, read reader) (*Entry, error) {
	file, err := read()
	if err != nil {
		return nil, err
	}
	piece := file.Piece(filepath.Base(location))
	piece.Style = styleOf(location)
	if piece.Style == music.Jazz {
		piece.Group = jazzTake.ReplaceAllString(piece.Name, "")
	}
	separateLabels(&piece, file)
	if len(piece.Notes) == 0 {
		return nil, errors.New("no pitched notes")
	}
	if err := CheckLength(file); err != nil {
		return nil, err
	}
	return &Entry{Piece: piece, Path: location, root: root, file: file}, nil
}

// styleOf goes by the nearest enclosing folder or archive named like a style.
func styleOf(location string) music.Style {
	if absolute, err := filepath.Abs(location); err == nil {
		location = absolute
	}
	for _, folder := range slices.Backward(strings.Split(path.Dir(filepath.ToSlash(location)), "/")) {
		name, _ := cutArchiveSuffix(folder)
		if style := music.StyleNamed(name); style != music.AnyStyle {
			return style
		}
	}
	return music.AnyStyle
}

// separateLabels moves the block chords that POP909-CL and the jazz solos keep
// on their second channel from Notes to Labels.
func separateLabels(piece *music.Piece, file *midifile.File) {
	const labelChannel = 1
	pop909 := strings.HasPrefix(strings.ToLower(piece.Name), "pop909-")
	labelled := piece.Style == music.Pop || piece.Style == music.Jazz
	holdsLabels := make([]bool, len(file.Tracks))
	for i, track := range file.Tracks {
		holdsLabels[i] = pop909 || labelled && strings.EqualFold(strings.TrimSpace(track.Name()), "chords")
	}
	var notes []music.Note
	for _, note := range piece.Notes {
		if note.Channel == labelChannel && holdsLabels[note.Track] {
			piece.Labels = append(piece.Labels, note)
		} else {
			notes = append(notes, note)
		}
	}
	piece.Notes = notes
}

// fingerprint hashes starts and pitches, which a copy saved with other tracks,
// velocities or a finer division still shares.
func fingerprint(notes []music.Note) [sha256.Size]byte {
	bytes := make([]byte, 0, 9*len(notes))
	for _, note := range notes {
		bytes = append(binary.LittleEndian.AppendUint64(bytes, math.Float64bits(float64(note.Start))), byte(note.Pitch))
	}
	return sha256.Sum256(bytes)
}
