package alsa

import (
	"encoding/binary"

	"continuo/model/music"
)

// cellSize is the size of an event, and the unit in which the kernel stores sysex.
const cellSize = 28

// event is a struct snd_seq_event. Its last 12 bytes are a union.
type event [cellSize]byte

// Offsets in an event.
const (
	atKind, atFlags, atQueue = 0, 1, 3
	atSource, atDest         = 12, 14
	atChannel, atLength      = 16, 16
	atKey, atVelocity        = 17, 18
	atParameter, atValue     = 20, 24
)

const (
	lengthMask, variableLength = 0x0C, 0x04
	directQueue                = 253
	bendCentre                 = 8192
)

// Kinds of event that are not one plain MIDI message.
const (
	kindControl14    = 14
	kindNRPN         = 15
	kindRPN          = 16
	kindClientStart  = 60
	kindUnsubscribed = 67
	kindSysex        = 130
)

// kindOf maps a status byte, without its channel, to a kind of event.
var kindOf = [256]byte{
	music.StatusNoteOn: 6, music.StatusNoteOff: 7, music.StatusKeyPressure: 8,
	music.StatusControl: 10, music.StatusProgram: 11, music.StatusPressure: 12, music.StatusBend: 13,
	music.StatusSongPosition: 20, music.StatusSongSelect: 21, music.StatusTimeCode: 22,
	music.StatusStart: 30, music.StatusContinue: 31, music.StatusStop: 32, music.StatusClock: 36,
	music.StatusTuneRequest: 40, music.StatusReset: 41, music.StatusActiveSensing: 42,
}

var statusOf = func() (table [256]byte) {
	for status, kind := range kindOf {
		if kind != 0 {
			table[kind] = byte(status)
		}
	}
	return table
}()

func (e *event) word(at int) int32       { return int32(binary.NativeEndian.Uint32(e[at:])) }
func (e *event) setWord(at int, n int32) { binary.NativeEndian.PutUint32(e[at:], uint32(n)) }
func (e *event) address(at int) address  { return address{e[at], e[at+1]} }

// cutEvent takes the first event, and its sysex bytes, from what was read. If
// they are cut off, the kernel has kept the event for the next read.
func cutEvent(read []byte) (e *event, sysex, rest []byte, ok bool) {
	if len(read) < cellSize {
		return nil, nil, nil, false
	}
	e, rest = (*event)(read), read[cellSize:]
	if e[atFlags]&lengthMask != variableLength {
		return e, nil, rest, true
	}
	length := int(e.word(atLength))
	if length < 0 || length > len(rest) {
		return nil, nil, nil, false
	}
	return e, rest[:length], rest[min(cells(length)*cellSize, len(rest)):], true
}

func cells(bytes int) int { return (bytes + cellSize - 1) / cellSize }

// decode emits the messages that an event of fixed length stands for.
func (e *event) decode(emit func(music.Message)) {
	channel, parameter, value := music.Channel(e[atChannel]&0x0F), e.word(atParameter), e.word(atValue)
	control := func(number, value int32) { emit(music.Control(channel, byte(number&0x7F), byte(value&0x7F))) }
	const fine, dataEntry, nrpnFine, rpnFine = 32, 6, 98, 100
	switch kind := e[atKind]; {
	case kind == kindControl14 && parameter < fine:
		control(parameter, value>>7)
		control(parameter+fine, value)
	case kind == kindControl14:
		control(parameter, value)
	case kind == kindNRPN || kind == kindRPN:
		selector := int32(nrpnFine)
		if kind == kindRPN {
			selector = rpnFine
		}
		control(selector+1, parameter>>7)
		control(selector, parameter)
		control(dataEntry, value>>7)
		control(dataEntry+fine, value)
	case statusOf[kind] != 0:
		emit(e.message(channel, parameter, value))
	}
}

func (e *event) message(channel music.Channel, parameter, value int32) music.Message {
	m := music.Message{Status: statusOf[e[atKind]]}
	switch m.Status {
	case music.StatusNoteOn, music.StatusNoteOff, music.StatusKeyPressure:
		m.Data1, m.Data2 = e[atKey], e[atVelocity]
	case music.StatusControl:
		m.Data1, m.Data2 = byte(parameter), byte(value)
	case music.StatusBend:
		value = min(max(value, -bendCentre), bendCentre-1) + bendCentre
		fallthrough
	case music.StatusSongPosition:
		m.Data1, m.Data2 = byte(value), byte(value>>7)
	case music.StatusProgram, music.StatusPressure, music.StatusSongSelect, music.StatusTimeCode:
		m.Data1 = byte(value)
	}
	m.Data1, m.Data2 = m.Data1&0x7F, m.Data2&0x7F
	if m.HasChannel() {
		m.Status |= byte(channel)
	}
	return m
}

// broadcast returns an event that goes at once to all who listen to a port.
func broadcast(kind byte, from address) event {
	return event{
		atKind: kind, atQueue: directQueue,
		atSource: from.client, atSource + 1: from.port, atDest: subscribers.client, atDest + 1: subscribers.port,
	}
}

// encode takes any message but sysex.
func encode(m music.Message, from address) event {
	e := broadcast(kindOf[m.Kind()], from)
	if m.HasChannel() {
		e[atChannel] = byte(m.Channel())
	}
	first, second := int32(m.Data1), int32(m.Data2)
	switch m.Kind() {
	case music.StatusNoteOn, music.StatusNoteOff, music.StatusKeyPressure:
		e[atKey], e[atVelocity] = m.Data1, m.Data2
	case music.StatusControl:
		e.setWord(atParameter, first)
		e.setWord(atValue, second)
	case music.StatusBend:
		e.setWord(atValue, (second<<7|first)-bendCentre)
	case music.StatusSongPosition:
		e.setWord(atValue, second<<7|first)
	case music.StatusProgram, music.StatusPressure, music.StatusSongSelect, music.StatusTimeCode:
		e.setWord(atValue, first)
	}
	return e
}

// appendSysex appends an event that carries a piece of a sysex.
func appendSysex(packet, piece []byte, from address) []byte {
	e := broadcast(kindSysex, from)
	e[atFlags] = variableLength
	e.setWord(atLength, int32(len(piece)))
	return append(append(packet, e[:]...), piece...)
}
