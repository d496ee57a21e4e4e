package midifile

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
	"gitlab.com/gomidi/midi/v2/smf"

	"continuo/model/music"
)

// Part is a named track of a new file.
type Part struct {
	Name   string
	Events []music.Event
}

// New builds a format 1 file at 960 ticks a quarter note: a track with the
// tempo, in quarter notes a minute, and the metre, then one for each part.
// A zero tempo means 120, and a zero metre is left out.
func New(tempo float64, metre music.Metre, parts ...Part) *File {
	micros := int(defaultBeat.Microseconds())
	if tempo > 0 {
		micros = int(min(max(math.Round(60e6/tempo), 1), 0xFFFFFF))
	}
	conductor := []Event{Meta(0, MetaTempo, string([]byte{byte(micros >> 16), byte(micros >> 8), byte(micros)}))}
	if metre.Valid() {
		conductor = append(conductor, signature(0, metre))
	}
	timeline := newTimeline(Division{TicksPerBeat: 960}, []tempoChange{{0, time.Duration(micros) * time.Microsecond}})
	return build(timeline, conductor, parts)
}

func signature(at Tick, metre music.Metre) Event {
	power, clocksPerClick := bits.TrailingZeros(uint(metre.Unit)), 6*metre.Pulse()
	return Meta(at, MetaTimeSignature, string([]byte{byte(metre.Count), byte(power), byte(clocksPerClick), 8}))
}

// WithParts builds a format 1 file that lines up with f: a track with f's tempo
// map, signatures and markers on the same ticks, then one for each part.
func (f *File) WithParts(parts ...Part) *File {
	return build(f.Timeline, f.metas(MetaSMPTEOffset, MetaTempo, MetaTimeSignature, MetaKeySignature, MetaMarker), parts)
}

// build leaves out messages that a file cannot hold, such as clock.
func build(timeline Timeline, conductor []Event, parts []Part) *File {
	file := &File{Format: 1, Timeline: timeline, Tracks: []Track{trackOf(conductor)}}
	for _, part := range parts {
		events := make([]Event, 0, len(part.Events)+1)
		if part.Name != "" {
			events = append(events, Meta(0, MetaTrackName, part.Name))
		}
		for _, e := range part.Events {
			if storable(e.Message) {
				events = append(events, Event{timeline.TickAt(e.At), e.Message})
			}
		}
		file.Tracks = append(file.Tracks, trackOf(events))
	}
	return file
}

// trackOf sorts events in place, keeping the order of those on one tick.
func trackOf(events []Event) Track {
	if len(events) == 0 {
		return Track{}
	}
	slices.SortStableFunc(events, byTick)
	return Track{events, events[len(events)-1].Tick}
}

// WriteFile writes the file whole or not at all.
func (f *File) WriteFile(path string) error {
	data, err := f.Bytes()
	if err == nil {
		err = maybe.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Bytes encodes the file. Events may be out of order, or past their track's
// End. Format 0 with several tracks becomes format 1.
func (f *File) Bytes() ([]byte, error) {
	if len(f.Tracks) > math.MaxUint16 {
		return nil, fmt.Errorf("a MIDI file holds at most %d tracks", math.MaxUint16)
	}
	out := [...]func() *smf.SMF{smf.New, smf.NewSMF1, smf.NewSMF2}[f.Format]()
	out.TimeFormat = smf.MetricTicks(f.Division.TicksPerBeat)
	if f.Division.TicksPerBeat == 0 {
		out.TimeFormat = smf.TimeCode{FramesPerSecond: uint8(f.Division.FramesPerSecond), SubFrames: uint8(f.Division.TicksPerFrame)}
	}
	for i, track := range f.Tracks {
		encoded, err := track.encode(f.start(i))
		if err != nil {
			return nil, fmt.Errorf("track %d: %w", i+1, err)
		}
		out.Tracks = append(out.Tracks, encoded)
	}
	return out.Bytes()
}

func (t Track) encode(now Tick) (smf.Track, error) {
	const longestDelta = 1<<28 - 1
	sorted := trackOf(slices.Clone(t.Events))
	sorted.Events = append(sorted.Events, Meta(max(t.End, sorted.End), metaEndOfTrack, ""))
	encoded := make(smf.Track, 0, len(sorted.Events))
	for _, e := range sorted.Events {
		delta := max(e.Tick-now, 0)
		now += delta
		var bytes []byte
		switch {
		case delta > longestDelta:
			return nil, errors.New("a silence is too long for the file's time division")
		case e.IsMeta():
			bytes = smf.MetaUndefined(e.Data1, []byte(e.Sysex))
		case (storable(e.Message) || e.Status == music.StatusEndOfSysex) && e.Data1|e.Data2 < 0x80:
			bytes = e.AppendTo(nil)
		default:
			return nil, fmt.Errorf("tick %d: %02X %02X %02X cannot go in a MIDI file", e.Tick, e.Status, e.Data1, e.Data2)
		}
		encoded = append(encoded, smf.Event{Delta: uint32(delta), Message: bytes})
	}
	return encoded, nil
}
