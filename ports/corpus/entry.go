package corpus

import (
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/nlpodyssey/safetensors"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// Entry is a piece with what its file says of it.
type Entry struct {
	music.Piece
	Path       string
	root       string
	file       *midifile.File
	instrument map[line]Instrument
}

// Composer returns the name that the file or its path gives, if any.
func (e *Entry) Composer() string { return composerOf(e.root, e.Path, e.file, e.Style) }

// TimeOf returns when one of the file's beats falls.
func (e *Entry) TimeOf(b music.Beats) time.Duration { return e.file.Time(e.file.TickOf(b)) }

// Instrument returns what plays one of the piece's notes.
func (e *Entry) Instrument(note music.Note) Instrument {
	if e.instrument == nil {
		e.instrument = instrumentsOf(e.file, e.Notes)
	}
	return e.instrument[line{note.Track, note.Channel}]
}

// Keep drops the notes of all other instruments.
func (e *Entry) Keep(wanted []Instrument) {
	e.Notes = slices.DeleteFunc(e.Notes, func(note music.Note) bool { return !slices.Contains(wanted, e.Instrument(note)) })
}

// Tally counts what a piece or a collection holds.
type Tally struct {
	Pieces    int     `json:"pieces"`
	Notes     int     `json:"notes"`
	Seconds   float64 `json:"seconds"`
	OffPiano  int     `json:"notes_off_piano"` // the networks fold them into the 88 keys by octaves
	DrumNotes int     `json:"drum_notes"`      // left out, and not among Notes
}

// Add counts another's contents too.
func (t *Tally) Add(o Tally) {
	*t = Tally{t.Pieces + o.Pieces, t.Notes + o.Notes, t.Seconds + o.Seconds, t.OffPiano + o.OffPiano, t.DrumNotes + o.DrumNotes}
}

// Tally counts the piece's contents.
func (e *Entry) Tally() Tally {
	t := Tally{Pieces: 1, Notes: len(e.Notes), Seconds: e.file.Time(e.file.End()).Seconds()}
	for _, note := range e.Notes {
		if !music.Piano.Has(note.Pitch) {
			t.OffPiano++
		}
	}
	for _, track := range e.file.Tracks {
		for _, event := range track.Events {
			if event.StartsNote() && event.Channel() == music.DrumChannel {
				t.DrumNotes++
			}
		}
	}
	return t
}

const pitches = 128

// Rolls returns a piano roll for each instrument: for every sixteenth note, the
// velocity of all 128 pitches. A note lasts a step at least, and the louder of two wins.
func (e *Entry) Rolls() map[Instrument][]uint8 {
	end := func(note music.Note) int { return int(max(note.End.Step(), note.Start.Step()+1)) }
	steps := 0
	for _, note := range e.Notes {
		steps = max(steps, end(note))
	}
	rolls := map[Instrument][]uint8{}
	for _, note := range e.Notes {
		instrument := e.Instrument(note)
		if rolls[instrument] == nil {
			rolls[instrument] = make([]uint8, steps*pitches)
		}
		roll := rolls[instrument][note.Pitch:]
		for step := int(note.Start.Step()); step < end(note); step++ {
			roll[step*pitches] = max(roll[step*pitches], note.Velocity)
		}
	}
	return rolls
}

// WriteRolls saves Rolls as safetensors, a [steps, 128] tensor of bytes for each instrument.
func (e *Entry) WriteRolls(path string) (err error) {
	views := map[string]safetensors.TensorView{}
	for instrument, roll := range e.Rolls() {
		if views[string(instrument)], err = safetensors.NewTensorView(safetensors.U8, []uint64{uint64(len(roll) / pitches), pitches}, roll); err != nil {
			return err
		}
	}
	data, err := safetensors.Serialize(views, map[string]string{"source": e.Name})
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o644)
}
