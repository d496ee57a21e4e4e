package tunes

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// Line returns the top line of a track, counted from 1. Track 0 chooses the part
// (one channel of one track) that lies highest, passing over those with under a
// tenth as many notes as the busiest.
func Line(notes []music.Note, track int) ([]music.Note, error) {
	if len(notes) == 0 {
		return nil, errors.New("no pitched notes")
	}
	unwanted := func(n music.Note) bool { return n.Track != track-1 }
	if track == 0 {
		melody := highestPart(notes)
		unwanted = func(n music.Note) bool { return partOf(n) != melody }
	}
	chosen := slices.DeleteFunc(slices.Clone(notes), unwanted)
	if len(chosen) == 0 {
		return nil, fmt.Errorf("track %d has no pitched notes; these have: %s", track, tracksOf(notes))
	}
	return music.TopLine(chosen), nil
}

func partOf(n music.Note) int { return n.Track*music.Channels + int(n.Channel) }

func highestPart(notes []music.Note) int {
	count, sum, busiest := map[int]int{}, map[int]int{}, 0
	for _, n := range notes {
		count[partOf(n)]++
		sum[partOf(n)] += int(n.Pitch)
		busiest = max(busiest, count[partOf(n)])
	}
	best, highest := 0, -1.0
	for part, n := range count {
		mean := float64(sum[part]) / float64(n)
		if 10*n >= busiest && (mean > highest || mean == highest && part < best) {
			best, highest = part, mean
		}
	}
	return best
}

func tracksOf(notes []music.Note) string {
	var tracks []int
	for _, n := range notes {
		tracks = append(tracks, n.Track+1)
	}
	slices.Sort(tracks)
	var names []string
	for _, track := range slices.Compact(tracks) {
		names = append(names, strconv.Itoa(track))
	}
	return strings.Join(names, ", ")
}

// Extend adds notes, in time order, to their own tracks of a file.
func Extend(file *midifile.File, notes []music.Note) {
	for i, n := range notes {
		start, end := file.TickOf(n.Start), file.TickOf(n.End)
		end = max(end, start+1)
		if i+1 < len(notes) && file.TickOf(notes[i+1].Start) == start {
			continue // too short for the file's ticks
		}
		track := &file.Tracks[n.Track]
		track.Events = append(track.Events,
			midifile.Event{Tick: start, Message: music.NoteOn(n.Channel, n.Pitch, n.Velocity)},
			midifile.Event{Tick: end, Message: music.NoteOff(n.Channel, n.Pitch)})
	}
}
