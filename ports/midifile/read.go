package midifile

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"strings"
	"time"

	"continuo/model/music"
)

var (
	errTooBig  = fmt.Errorf("over the limit of %d MiB for a MIDI file", MaxBytes>>20)
	errTooLong = fmt.Errorf("over the limit of %.0f hours for a MIDI file", MaxLength.Hours())
	errCutOff  = errors.New("cut off: the file is incomplete")
)

// ReadFile reads the MIDI file at path. Its errors name the path.
func ReadFile(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	if info, err := source.Stat(); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooBig)
	}
	file, err := Read(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Read reads a Standard MIDI File, bare or in an RMID wrapper. It forgives
// faults that lose no music: alien chunks, system messages in a track, running
// status across a meta event or sysex, and a missing or unfinished end of track.
func Read(source io.Reader) (*File, error) {
	var data strings.Builder // a string, so that events can share its bytes
	if _, err := io.Copy(&data, io.LimitReader(source, MaxBytes+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxBytes {
		return nil, errTooBig
	}
	file, chunks, err := readChunks(unwrapRMID(data.String()))
	if err != nil {
		return nil, err
	}
	// The first pass keeps only tempos, so a bad file is refused before its events take memory.
	counts, err := file.survey(chunks)
	if err != nil {
		return nil, err
	}
	for i, chunk := range chunks {
		events := make([]Event, 0, counts[i])
		if _, err := chunk.scan(file.start(i), func(e Event) { events = append(events, e) }); err != nil {
			return nil, err
		}
		file.Tracks[i].Events = events
	}
	return file, nil
}

// survey checks every track, sets the timeline and the tracks' ends, and counts their events.
func (f *File) survey(chunks []chunk) (counts []int, err error) {
	var changes []tempoChange
	f.Tracks, counts = make([]Track, len(chunks)), make([]int, len(chunks))
	for i, chunk := range chunks {
		f.Tracks[i].End, err = chunk.scan(f.start(i), func(e Event) {
			counts[i]++
			if e.isMeta(MetaTempo) {
				changes = append(changes, tempoChange{e.Tick, beatOf(e)})
			}
		})
		if err != nil {
			return nil, fmt.Errorf("track %d: %w", i+1, err)
		}
	}
	f.Timeline = newTimeline(f.Division, changes)
	if f.Time(f.End()) > MaxLength {
		return nil, errTooLong
	}
	return counts, nil
}

// start returns the tick at which a track begins.
func (f *File) start(track int) Tick {
	if f.Format != 2 || track == 0 {
		return 0
	}
	return f.Tracks[track-1].End
}

// beatOf reads a tempo event; a malformed one gives zero.
func beatOf(e Event) time.Duration {
	if len(e.Sysex) < 3 {
		return 0
	}
	return time.Duration(bigEndian(e.Sysex[:3])) * time.Microsecond
}

func bigEndian(bytes string) (n uint32) {
	for i := range len(bytes) {
		n = n<<8 | uint32(bytes[i])
	}
	return n
}

// unwrapRMID returns the MIDI data inside a RIFF file, and anything else as it is.
func unwrapRMID(data string) string {
	if len(data) < 12 || data[:4] != "RIFF" || data[8:12] != "RMID" {
		return data
	}
	for rest := data[12:]; len(rest) >= 8; {
		if rest[:4] == "data" {
			return rest[8:]
		}
		size := uint64(bits.ReverseBytes32(bigEndian(rest[4:8])))
		rest = rest[min(8+size+size%2, uint64(len(rest))):]
	}
	return data
}

type chunk struct {
	kind, body string
	cutOff     bool // the file ends before the chunk's stated length
}

func cutChunk(data string) (c chunk, rest string) {
	size, rest := uint64(bigEndian(data[4:8])), data[8:]
	present := min(size, uint64(len(rest)))
	return chunk{data[:4], rest[:present], present < size}, rest[present:]
}

// readChunks reads the header, and finds as many tracks as it promises.
func readChunks(data string) (*File, []chunk, error) {
	if !strings.HasPrefix(data, "MThd") {
		return nil, nil, errors.New("not a MIDI file: it does not start with MThd")
	}
	if len(data) < 14 {
		return nil, nil, errCutOff
	}
	header, rest := cutChunk(data)
	if len(header.body) < 6 {
		return nil, nil, errors.New("the MIDI header is too short")
	}
	file := &File{Format: int(bigEndian(header.body[:2]))}
	promised := int(bigEndian(header.body[2:4]))
	var err error
	switch file.Division, err = readDivision(header.body[4:6]); {
	case err != nil:
		return nil, nil, err
	case file.Format > 2:
		return nil, nil, fmt.Errorf("MIDI file format %d is unknown: only 0, 1 and 2 exist", file.Format)
	case promised == 0:
		return nil, nil, errors.New("the MIDI file has no tracks")
	}
	var tracks []chunk
	for len(tracks) < promised {
		if len(rest) < 8 {
			return nil, nil, fmt.Errorf("track %d of %d: %w", len(tracks)+1, promised, errCutOff)
		}
		var next chunk
		if next, rest = cutChunk(rest); next.kind == "MTrk" {
			tracks = append(tracks, next)
		}
	}
	return file, tracks, nil
}

func readDivision(word string) (Division, error) {
	frames := -int(int8(word[0]))
	switch {
	case frames <= 0 && bigEndian(word) > 0:
		return Division{TicksPerBeat: int(bigEndian(word))}, nil
	case (frames == 24 || frames == 25 || frames == 29 || frames == 30) && word[1] > 0:
		return Division{FramesPerSecond: frames, TicksPerFrame: int(word[1])}, nil
	}
	return Division{}, fmt.Errorf("the time division (% X) gives ticks no length", word)
}

// scan passes on each event of a track that begins at the given tick, and returns its end.
func (c chunk) scan(tick Tick, each func(Event)) (end Tick, err error) {
	in := cursor{rest: c.body}
	for in.rest != "" {
		tick += Tick(in.number())
		e := Event{tick, in.message()}
		switch {
		case e.isMeta(metaEndOfTrack):
			return tick, nil
		case in.err != nil:
			return 0, fmt.Errorf("byte %d: %w", len(c.body)-len(in.rest), in.err)
		case e.isMeta(MetaTempo) && beatOf(e) == 0:
			return 0, fmt.Errorf("tick %d: a tempo gives the beat no length", tick)
		case storable(e.Message) || e.IsMeta() || e.Status == music.StatusEndOfSysex:
			each(e)
		}
	}
	if c.cutOff {
		return 0, errCutOff
	}
	return tick, nil
}

// storable tells the messages that belong in a file from clock and the like, which do not.
func storable(m music.Message) bool {
	return m.Status >= music.StatusNoteOff && m.Status <= music.StatusSysex
}

// cursor reads a track. It keeps the first fault, and reads zeros past the end.
type cursor struct {
	rest    string
	running byte
	err     error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cursor) take(n int) (taken string) {
	if n > len(c.rest) {
		c.fail(errCutOff)
		return ""
	}
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

func (c *cursor) byte() byte { return byte(bigEndian(c.take(1))) }

func (c *cursor) data() byte {
	b := c.byte()
	if b > 127 {
		c.fail(fmt.Errorf("the data byte %02X is over 127", b))
	}
	return b
}

// number reads a variable-length quantity.
func (c *cursor) number() (n int) {
	for range 4 {
		b := c.byte()
		if n = n<<7 | int(b&0x7F); b < 0x80 {
			return n
		}
	}
	c.fail(errors.New("a number is longer than four bytes"))
	return 0
}

func (c *cursor) message() (m music.Message) {
	if c.rest == "" || c.rest[0] >= 0x80 {
		m.Status = c.byte()
	} else if m.Status = c.running; m.Status == 0 {
		c.fail(errors.New("a message has no status byte"))
	}
	if m.Status == statusMeta {
		m.Data1 = c.byte()
	}
	if m.Status == statusMeta || m.Status == music.StatusSysex || m.Status == music.StatusEndOfSysex {
		m.Sysex = c.take(c.number())
	}
	if m.HasChannel() {
		c.running = m.Status
	}
	size := music.DataBytes(m.Status)
	if size > 0 {
		m.Data1 = c.data()
	}
	if size > 1 {
		m.Data2 = c.data()
	}
	return m
}
