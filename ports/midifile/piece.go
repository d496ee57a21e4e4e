package midifile

import (
	"cmp"
	"slices"

	"continuo/model/music"
)

// Piece returns the file's pitched music in beats, without channel 10. Its
// Name and Group are name. The pedal is down while any channel holds it.
func (f *File) Piece(name string) music.Piece {
	piece := music.Piece{Name: name, Group: name}
	var pedals []Event
	held := &heldNotes{notes: make([]music.Note, 0, f.count(music.Message.StartsNote))}
	for number, track := range f.Tracks {
		for _, e := range track.Events {
			if !e.HasChannel() || e.Channel() == music.DrumChannel {
				continue
			}
			switch {
			case e.StartsNote():
				held.start(music.Note{Start: f.Beats(e.Tick), Pitch: e.Pitch(), Velocity: e.Data2, Channel: e.Channel(), Track: number})
			case e.EndsNote():
				held.end(e.Channel(), e.Pitch(), f.Beats(e.Tick))
			case e.EndsAllNotes():
				held.endAll(e.Channel(), f.Beats(e.Tick))
			case e.IsControl(music.ControlSustain), e.IsControl(music.ControlResetAll):
				pedals = append(pedals, e)
			}
		}
		for channel := range music.Channel(music.Channels) {
			held.endAll(channel, f.Beats(track.End))
		}
	}
	piece.Notes = held.notes
	slices.SortStableFunc(piece.Notes, func(a, b music.Note) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pitch, b.Pitch))
	})
	piece.Pedal, piece.Metres = f.pedalChanges(pedals), f.metreChanges()
	return piece
}

// heldNotes pairs one track's note-ons and note-offs, first in, first out.
type heldNotes struct {
	notes   []music.Note
	keys    [music.Channels]music.Keys
	waiting [music.Channels][128][]int // indices into notes
}

func (h *heldNotes) start(n music.Note) {
	h.keys[n.Channel] = h.keys[n.Channel].With(n.Pitch)
	h.waiting[n.Channel][n.Pitch] = append(h.waiting[n.Channel][n.Pitch], len(h.notes))
	h.notes = append(h.notes, n)
}

func (h *heldNotes) end(channel music.Channel, p music.Pitch, at music.Beats) {
	if waiting := h.waiting[channel][p]; len(waiting) > 0 {
		h.notes[waiting[0]].End = at
		h.waiting[channel][p] = waiting[1:]
	}
}

func (h *heldNotes) endAll(channel music.Channel, at music.Beats) {
	for p := range h.keys[channel].All() {
		for len(h.waiting[channel][p]) > 0 {
			h.end(channel, p, at)
		}
	}
	h.keys[channel] = music.Keys{}
}

func (f *File) pedalChanges(events []Event) (changes []music.PedalChange) {
	slices.SortStableFunc(events, byTick)
	var channelsDown uint16
	for _, e := range events {
		wasDown := channelsDown != 0
		channelsDown &^= 1 << e.Channel()
		if e.IsControl(music.ControlSustain) && e.SwitchedOn() {
			channelsDown |= 1 << e.Channel()
		}
		if down := channelsDown != 0; down != wasDown {
			changes = append(changes, music.PedalChange{At: f.Beats(e.Tick), Down: down})
		}
	}
	return changes
}

// metreChanges keeps the last of several signatures on one step.
func (f *File) metreChanges() (changes []music.MetreChange) {
	for _, written := range f.TimeSignatures() {
		at := f.Beats(written.Tick).Step()
		if last := len(changes) - 1; last >= 0 && changes[last].At == at {
			changes = changes[:last]
		}
		changes = append(changes, music.MetreChange{At: at, Metre: written.Metre})
	}
	return changes
}

// FromPiece writes the notes and metres of a piece as a file at a steady tempo.
func FromPiece(piece *music.Piece, tempo float64) *File {
	file := New(tempo, music.Metre{})
	var events []Event
	for _, change := range piece.Metres {
		events = append(events, signature(file.TickOf(change.At.Beats()), change.Metre))
	}
	for _, n := range piece.Notes {
		end := max(file.TickOf(n.End), file.TickOf(n.Start)+1)
		events = append(events, Event{Tick: end, Message: music.NoteOff(n.Channel, n.Pitch)})
	}
	for _, n := range piece.Notes {
		events = append(events, Event{Tick: file.TickOf(n.Start), Message: music.NoteOn(n.Channel, n.Pitch, max(n.Velocity, 1))})
	}
	file.Tracks = append(file.Tracks, trackOf(events))
	return file
}
