// Package measure scores the clock: against MIDI clock with jitter, and, with
// no clock, against music whose beats are known.
package measure

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"continuo/model/music"
)

// Take is playing whose beats are known.
type Take struct {
	Events []music.Event // in time order
	Beats  []Beat        // likewise
	Metre  music.Metre   // what the clock is told
	Tempo  float64       // zero if it is not steady
	Pulse  music.Step    // the length of a true beat, if Tempo is given
}

// Beat is a felt beat.
type Beat struct {
	At       time.Duration
	Downbeat bool
}

// Perform plays the first 30 seconds of a piece at a random tempo from 60 to
// 180, with each note moved by Gaussian noise of 20 ms. Velocities are made equal,
// since some files accent every bar line. The same piece and seed give the same take.
func Perform(piece *music.Piece, seed uint64) Take {
	const slowest, fastest, length, noise = 60.0, 180.0, 30.0, 0.02
	random := rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(piece.Name)))))
	take := Take{Metre: music.CommonTime, Tempo: slowest * math.Pow(fastest/slowest, random.Float64())}
	if len(piece.Notes) == 0 {
		return take
	}
	first, lead := piece.Notes[0].Start, 1+random.Float64()
	end := first + music.Beats(length*take.Tempo/60)
	timeOf := func(b music.Beats, late float64) time.Duration {
		return seconds(lead + float64(b-first)*60/take.Tempo + late)
	}
	last := first
	for _, n := range piece.Notes {
		if n.Start > end {
			break
		}
		late := noise * random.NormFloat64()
		take.Events = append(take.Events,
			music.Event{At: timeOf(n.Start, late), Message: music.NoteOn(0, n.Pitch, 80)},
			music.Event{At: timeOf(n.End, late), Message: music.NoteOff(0, n.Pitch)})
		last = n.Start
	}
	slices.SortStableFunc(take.Events, func(a, b music.Event) int { return cmp.Compare(a.At, b.At) })
	for s := first.Step(); s <= last.Step(); s++ {
		if place := piece.Place(s); place.OnPulse() {
			take.Beats = append(take.Beats, Beat{timeOf(s.Beats(), 0), place.Downbeat()})
		}
	}
	for _, change := range piece.Metres {
		if change.At.Beats() <= (first+last)/2 {
			take.Metre = change.Metre
		}
	}
	take.Pulse = take.Metre.Pulse()
	return take
}

// ReadBeats reads a beat on each line, in time order: its time in seconds, and
// in the third column a label that starts with "db" for a downbeat.
func ReadBeats(source io.Reader) ([]Beat, error) {
	const latest = 12 * 60 * 60
	var beats []Beat
	lines := bufio.NewScanner(source)
	for number := 1; lines.Scan(); number++ {
		fields := strings.Fields(strings.TrimPrefix(lines.Text(), "\uFEFF"))
		if len(fields) == 0 {
			continue
		}
		at, err := strconv.ParseFloat(fields[0], 64)
		if err != nil || !(at >= 0 && at <= latest) {
			return nil, fmt.Errorf("line %d: %q is not a time in seconds, up to 12 hours", number, fields[0])
		}
		if len(beats) > 0 && seconds(at) < beats[len(beats)-1].At {
			return nil, fmt.Errorf("line %d: this beat is before the one above", number)
		}
		beats = append(beats, Beat{seconds(at), len(fields) > 2 && strings.HasPrefix(fields[2], "db")})
	}
	return beats, lines.Err()
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * 1e9)) }
