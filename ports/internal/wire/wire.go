// Package wire turns a stream of MIDI bytes into messages.
package wire

import "continuo/model/music"

// MaxSysex is the longest sysex that is passed on, in bytes.
const MaxSysex = 1 << 20

// Parser follows one sender's stream. It knows running status, real-time bytes
// inside other messages and sysex in pieces; it drops messages that are cut
// off. Only sysex makes it allocate. The zero value is ready.
type Parser struct {
	pending music.Message // its Status is zero between messages
	have    int           // data bytes read of pending
	sysex   []byte
}

// Feed calls emit for each message that the bytes complete.
func (p *Parser) Feed(bytes []byte, emit func(music.Message)) {
	for _, b := range bytes {
		if m, complete := p.next(b); complete {
			emit(m)
		}
	}
}

func (p *Parser) next(b byte) (m music.Message, complete bool) {
	inSysex := p.pending.Status == music.StatusSysex
	switch {
	case b >= music.StatusClock:
		return music.Message{Status: b}, defined(b)
	case b == music.StatusEndOfSysex && inSysex:
		p.pending.Status = 0
		return music.Message{Status: music.StatusSysex, Sysex: string(append(p.sysex, b))}, true
	case b >= 0x80:
		p.pending, p.have, p.sysex = music.Message{Status: b}, 0, p.sysex[:0]
	case inSysex:
		if p.sysex = append(p.sysex, b); len(p.sysex) >= MaxSysex {
			p.pending.Status = 0
		}
	case p.have == 0:
		p.pending.Data1, p.have = b, 1
	default:
		p.pending.Data2, p.have = b, 2
	}
	m = p.pending
	if m.Status == music.StatusSysex || p.have < music.DataBytes(m.Status) {
		return m, false
	}
	if p.have = 0; !m.HasChannel() {
		p.pending.Status = 0 // only channel messages have running status
	}
	return m, defined(m.Status)
}

func defined(status byte) bool {
	switch status {
	case 0xF4, 0xF5, music.StatusEndOfSysex, 0xF9, 0xFD:
		return false
	}
	return status >= 0x80
}

// Valid reports whether m can be sent without corrupting the stream.
func Valid(m music.Message) bool {
	if m.Status != music.StatusSysex {
		return defined(m.Status) && m.Data1|m.Data2 < 0x80 && m.Sysex == ""
	}
	for i := range len(m.Sysex) {
		if m.Sysex[i] >= 0x80 {
			return m.Sysex[i] == music.StatusEndOfSysex && i == len(m.Sysex)-1
		}
	}
	return false
}
