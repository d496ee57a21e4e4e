package music

import "time"

// Channel is a MIDI channel counted from 0; musicians count from 1.
type Channel uint8

// Channels is how many there are, and DrumChannel is General MIDI's channel 10.
const (
	Channels            = 16
	DrumChannel Channel = 9
)

// Status bytes. Those of channel messages are given for channel 0.
const (
	StatusNoteOff       = 0x80
	StatusNoteOn        = 0x90
	StatusKeyPressure   = 0xA0
	StatusControl       = 0xB0
	StatusProgram       = 0xC0
	StatusPressure      = 0xD0
	StatusBend          = 0xE0
	StatusSysex         = 0xF0
	StatusTimeCode      = 0xF1
	StatusSongPosition  = 0xF2
	StatusSongSelect    = 0xF3
	StatusTuneRequest   = 0xF6
	StatusEndOfSysex    = 0xF7
	StatusClock         = 0xF8
	StatusStart         = 0xFA
	StatusContinue      = 0xFB
	StatusStop          = 0xFC
	StatusActiveSensing = 0xFE
	StatusReset         = 0xFF
)

// Controller numbers.
const (
	ControlSustain     = 64
	ControlSostenuto   = 66
	ControlAllSoundOff = 120
	ControlResetAll    = 121
	ControlAllNotesOff = 123
)

// Message is one MIDI message. It is a plain value, so that the engine can
// make and keep messages without allocating.
type Message struct {
	Status, Data1, Data2 byte
	Sysex                string // the bytes after F0, with the closing F7
}

// Event is a message at a time, counted from the start of the performance.
type Event struct {
	At time.Duration
	Message
}

// NoteOn starts a note. Velocity 0 releases it.
func NoteOn(ch Channel, p Pitch, velocity uint8) Message {
	return Message{Status: StatusNoteOn | byte(ch), Data1: byte(p), Data2: velocity}
}

// NoteOff releases a note.
func NoteOff(ch Channel, p Pitch) Message {
	return Message{Status: StatusNoteOff | byte(ch), Data1: byte(p)}
}

// Control sets a controller.
func Control(ch Channel, controller, value byte) Message {
	return Message{Status: StatusControl | byte(ch), Data1: controller, Data2: value}
}

// Kind returns the status without its channel.
func (m Message) Kind() byte {
	if m.HasChannel() {
		return m.Status & 0xF0
	}
	return m.Status
}

// HasChannel tells channel messages from system ones.
func (m Message) HasChannel() bool { return m.Status < StatusSysex }

// Channel is meaningful if HasChannel.
func (m Message) Channel() Channel { return Channel(m.Status & 0x0F) }

// Pitch is meaningful for notes and key pressure.
func (m Message) Pitch() Pitch { return Pitch(m.Data1) }

// StartsNote reports a note-on with a velocity.
func (m Message) StartsNote() bool { return m.Kind() == StatusNoteOn && m.Data2 > 0 }

// EndsNote reports a note-off, or a note-on with velocity 0.
func (m Message) EndsNote() bool {
	return m.Kind() == StatusNoteOff || m.Kind() == StatusNoteOn && m.Data2 == 0
}

// IsControl reports a change of the given controller.
func (m Message) IsControl(controller byte) bool {
	return m.Kind() == StatusControl && m.Data1 == controller
}

// EndsAllNotes reports all-sound-off, all-notes-off, or a mode change that implies it.
func (m Message) EndsAllNotes() bool {
	return m.Kind() == StatusControl && (m.Data1 == ControlAllSoundOff || m.Data1 >= ControlAllNotesOff)
}

// SwitchedOn reads a controller as a pedal or button.
func (m Message) SwitchedOn() bool { return m.Data2 >= 64 }

// DataBytes returns how many data bytes follow a status byte other than sysex.
func DataBytes(status byte) int {
	switch (Message{Status: status}).Kind() {
	case StatusProgram, StatusPressure, StatusTimeCode, StatusSongSelect:
		return 1
	case StatusNoteOff, StatusNoteOn, StatusKeyPressure, StatusControl, StatusBend, StatusSongPosition:
		return 2
	}
	return 0
}

// AppendTo appends the message as it travels on the wire.
func (m Message) AppendTo(wire []byte) []byte {
	bytes := [3]byte{m.Status, m.Data1, m.Data2}
	return append(append(wire, bytes[:1+DataBytes(m.Status)]...), m.Sysex...)
}
