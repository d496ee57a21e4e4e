// Package midifile reads and writes Standard MIDI Files, and converts between
// their ticks, time and beats.
package midifile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"continuo/model/music"
)

// Files past these limits are refused.
const (
	MaxBytes  = 64 << 20
	MaxLength = 12 * time.Hour
)

// Tick is a position in a file's own unit.
type Tick int64

// File is a Standard MIDI File. A caller may change Tracks and write the file
// back; the Timeline stays as it was when the file was read or built.
type File struct {
	Format int // 0 or 1: the tracks play together; 2: one after another
	Timeline
	Tracks []Track
}

// Track is a list of events in time order. Ticks count from the start of the
// file, so in format 2 a track begins at the End of the one before.
type Track struct {
	Events []Event
	End    Tick // the end-of-track event, which is not in Events
}

// Event is a MIDI message or a meta event. A meta event has the status FF, its
// type in Data1 and its bytes in Sysex. A packet with the status F7 is kept likewise.
type Event struct {
	Tick Tick
	music.Message
}

const statusMeta = 0xFF

// Types of meta event.
const (
	MetaTrackName     = 0x03
	MetaMarker        = 0x06
	metaEndOfTrack    = 0x2F
	MetaTempo         = 0x51
	MetaSMPTEOffset   = 0x54
	MetaTimeSignature = 0x58
	MetaKeySignature  = 0x59
)

// Meta returns a meta event.
func Meta(at Tick, kind byte, data string) Event {
	return Event{at, music.Message{Status: statusMeta, Data1: kind, Sysex: data}}
}

// IsMeta tells meta events from MIDI messages.
func (e Event) IsMeta() bool { return e.Status == statusMeta }

func (e Event) isMeta(kind byte) bool { return e.IsMeta() && e.Data1 == kind }

// Name returns the track's name, which may hold any bytes, or "".
func (t Track) Name() string {
	for _, e := range t.Events {
		if e.isMeta(MetaTrackName) {
			return e.Sysex
		}
	}
	return ""
}

// End returns the tick at which the last track ends.
func (f *File) End() (end Tick) {
	for _, track := range f.Tracks {
		end = max(end, track.End)
	}
	return end
}

// count sizes a list in advance, since growing one takes several times its memory.
func (f *File) count(wanted func(music.Message) bool) (n int) {
	for _, track := range f.Tracks {
		for _, e := range track.Events {
			if wanted(e.Message) {
				n++
			}
		}
	}
	return n
}

// Played is a message as a player of the file would send it.
type Played struct {
	music.Event
	Tick  Tick
	Track int
}

// Messages merges the tracks in time order, earlier tracks first on a tie. Meta
// events are left out, and a sysex stored in several packets is one message.
func (f *File) Messages() []Played {
	merged := make([]Played, 0, f.count(storable))
	for number, track := range f.Tracks {
		for i, e := range track.Events {
			if e.Status == music.StatusSysex {
				e.Sysex = wholeSysex(track.Events[i:])
			} else if !e.HasChannel() {
				continue
			}
			merged = append(merged, Played{music.Event{At: f.Time(e.Tick), Message: e.Message}, e.Tick, number})
		}
	}
	slices.SortStableFunc(merged, func(a, b Played) int { return cmp.Compare(a.Tick, b.Tick) })
	return merged
}

// wholeSysex joins the sysex that starts events to the packets that continue it.
func wholeSysex(events []Event) string {
	const end = "\xF7"
	var whole strings.Builder
	for i, e := range events {
		if e.IsMeta() {
			continue
		}
		if i > 0 && e.Status != music.StatusEndOfSysex {
			break
		}
		whole.WriteString(e.Sysex)
		if strings.HasSuffix(e.Sysex, end) {
			return whole.String()
		}
	}
	return whole.String() + end
}

// TimeSignature starts a new bar in a new metre.
type TimeSignature struct {
	Tick  Tick
	Metre music.Metre
}

// TimeSignatures lists those that are valid metres, in time order.
func (f *File) TimeSignatures() []TimeSignature {
	var list []TimeSignature
	for _, e := range f.metas(MetaTimeSignature) {
		if len(e.Sysex) < 2 {
			continue
		}
		if metre := (music.Metre{Count: int(e.Sysex[0]), Unit: 1 << e.Sysex[1]}); metre.Valid() {
			list = append(list, TimeSignature{e.Tick, metre})
		}
	}
	return list
}

// metas merges the meta events of the given types from every track.
func (f *File) metas(kinds ...byte) []Event {
	var found []Event
	for _, track := range f.Tracks {
		for _, e := range track.Events {
			if e.IsMeta() && slices.Contains(kinds, e.Data1) {
				found = append(found, e)
			}
		}
	}
	slices.SortStableFunc(found, byTick)
	return found
}

func byTick(a, b Event) int { return cmp.Compare(a.Tick, b.Tick) }
