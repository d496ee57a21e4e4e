// Package take remembers the last half hour of playing, and turns it into a MIDI file.
package take

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// Length is how far back a take reaches.
const Length = 30 * time.Minute

// A take also holds at most blocks*blockEvents messages, which is 290 a second in 8 MiB.
const blocks, blockEvents = 128, 4096

// ErrEmpty means that there is nothing to save.
var ErrEmpty = errors.New("nothing has been played yet, so there is no take")

// Track is one of a take's two tracks.
type Track uint8

// The tracks.
const (
	Player Track = iota
	Continuo
)

type record struct {
	at                   time.Duration
	status, data1, data2 byte
	track                Track
}

// Recorder may be used from any goroutine. The zero value is ready.
type Recorder struct {
	mu     sync.Mutex
	blocks [][]record
	count  int
}

// Add records a channel message, and ignores any other.
func (r *Recorder) Add(track Track, e music.Event) {
	if !e.HasChannel() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.blocks); n == 0 || len(r.blocks[n-1]) == blockEvents {
		if n == blocks || n > 0 && e.At-r.blocks[0][blockEvents-1].at > Length {
			oldest := r.blocks[0]
			r.blocks = append(slices.Delete(r.blocks, 0, 1), oldest[:0])
		} else {
			r.blocks = append(r.blocks, make([]record, 0, blockEvents))
		}
	}
	last := &r.blocks[len(r.blocks)-1]
	*last = append(*last, record{e.At, e.Status, e.Data1, e.Data2, track})
	r.count++
}

// Count returns how many messages were ever recorded.
func (r *Recorder) Count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count
}

// File returns the Length that ends with the last message, from its first note
// on. Notes that were cut at the start are left out, and those still sounding end at now.
func (r *Recorder) File(now time.Duration, tempo float64, metre music.Metre) (*midifile.File, error) {
	r.mu.Lock()
	records := slices.Concat(r.blocks...)
	r.mu.Unlock()
	start := slices.IndexFunc(records, func(x record) bool {
		return records[len(records)-1].at-x.at <= Length && x.message().StartsNote()
	})
	if start < 0 {
		return nil, ErrEmpty
	}
	origin := records[start].at
	tracks := [...]part{{Part: midifile.Part{Name: "Player"}}, {Part: midifile.Part{Name: "Continuo"}}}
	for _, x := range records {
		// Of what came earlier, the sounds chosen and the pedal still matter.
		if m := x.message(); x.at >= origin || origin-x.at < time.Minute && (m.Kind() == music.StatusProgram || m.IsControl(music.ControlSustain)) {
			tracks[x.track].add(music.Event{At: max(x.at-origin, 0), Message: m})
		}
	}
	end := min(now-origin, Length+time.Minute)
	return midifile.New(tempo, metre, tracks[Player].finish(end), tracks[Continuo].finish(end)), nil
}

func (x record) message() music.Message {
	return music.Message{Status: x.status, Data1: x.data1, Data2: x.data2}
}

// part pairs every note-on with a note-off.
type part struct {
	midifile.Part
	down  [music.Channels]music.Keys
	pedal [music.Channels]bool
}

func (p *part) add(e music.Event) {
	down := &p.down[e.Channel()]
	switch {
	case e.StartsNote():
		p.add(music.Event{At: e.At, Message: music.NoteOff(e.Channel(), e.Pitch())})
		*down = down.With(e.Pitch())
	case e.EndsNote() && !down.Has(e.Pitch()):
		return
	case e.EndsNote():
		*down = down.Without(e.Pitch())
	case e.EndsAllNotes():
		p.release(e.At, e.Channel())
	case e.IsControl(music.ControlSustain):
		p.pedal[e.Channel()] = e.SwitchedOn()
	}
	p.Events = append(p.Events, e)
}

func (p *part) release(at time.Duration, channel music.Channel) {
	for pitch := range p.down[channel].All() {
		p.add(music.Event{At: at, Message: music.NoteOff(channel, pitch)})
	}
}

func (p *part) finish(at time.Duration) midifile.Part {
	if len(p.Events) > 0 {
		at = max(at, p.Events[len(p.Events)-1].At)
	}
	for channel := range music.Channel(music.Channels) {
		if p.release(at, channel); p.pedal[channel] {
			p.add(music.Event{At: at, Message: music.Control(channel, music.ControlSustain, 0)})
		}
	}
	return p.Part
}

// Write saves a take in a folder, which it makes if need be, under a new name that holds the time.
func Write(file *midifile.File, folder string, when time.Time) (path string, err error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	stem := filepath.Join(folder, when.Format("take-2006-01-02-150405"))
	path = stem + ".mid"
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path, file.WriteFile(path)
		}
		path = fmt.Sprintf("%s-%d.mid", stem, n)
	}
}
