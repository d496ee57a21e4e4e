package osc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"continuo/configs"
)

// The limits of a packet.
const (
	MaxDepth   = 8
	MaxAddress = 256
)

const bundleMark = "#bundle\x00"

var errCutShort = errors.New("it is cut short")

// reader takes fields from the front of a packet. After a fault it gives zeros.
type reader struct {
	rest  []byte
	fault error
}

var zeros [8]byte

func (r *reader) take(n int) []byte {
	padded := (n + 3) &^ 3
	if r.fault != nil || n < 0 || n > len(r.rest) || padded > len(r.rest) {
		r.fault, r.rest = errCutShort, nil
		return zeros[:]
	}
	taken := r.rest[:n]
	r.rest = r.rest[padded:]
	return taken
}

func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.take(4)) }
func (r *reader) uint64() uint64 { return binary.BigEndian.Uint64(r.take(8)) }
func (r *reader) blob() []byte   { return r.take(int(int32(r.uint32()))) }

func (r *reader) string() []byte {
	end := bytes.IndexByte(r.rest, 0)
	if end < 0 {
		end = len(r.rest)
	}
	if text := r.take(end + 1); r.fault == nil {
		return text[:end]
	}
	return nil
}

// message is read where it lies in its packet, so that serving it makes no garbage.
type message struct {
	address []byte
	tags    []byte // of the arguments that are left
	reader
}

// more reports whether an argument is left. Arrays are flattened.
func (m *message) more() bool {
	m.tags = bytes.TrimLeft(m.tags, "[]")
	return len(m.tags) > 0
}

// next follows more.
func (m *message) next() argument {
	a := argument{tag: m.tags[0]}
	switch m.tags = m.tags[1:]; a.tag {
	case 'i', 'f', 'c', 'm', 'r':
		a.data = m.take(4)
	case 'h', 'd', 't':
		a.data = m.take(8)
	case 's', 'S':
		a.data = m.string()
	case 'b':
		a.data = m.blob()
	case 'T', 'F', 'N', 'I':
	default:
		m.fault = fmt.Errorf("%q is not a type tag", a.tag)
	}
	return a
}

var errNotOSC = errors.New("that is not OSC: a packet starts with an address such as /continuo/note, or with #bundle")

// parse checks one message, which is not a bundle, so that its arguments can be read without fault.
func parse(packet []byte) (message, error) {
	if len(packet) == 0 || packet[0] != '/' {
		return message{}, errNotOSC
	}
	m := message{reader: reader{rest: packet}}
	switch m.address = m.string(); {
	case m.fault != nil:
		return message{}, errors.New("that is not OSC: the address must end with zero bytes, at a multiple of four")
	case len(m.address) > MaxAddress:
		return message{}, fmt.Errorf("an address is past the limit of %d bytes", MaxAddress)
	case len(m.rest) == 0: // the oldest senders leave the type tags out
		return m, nil
	}
	var marked bool
	m.tags, marked = bytes.CutPrefix(m.string(), []byte(","))
	if m.fault == nil && !marked {
		m.fault = errors.New("its type tags do not start with a comma")
	}
	if err := m.check(); err != nil {
		return message{}, fmt.Errorf("cannot read the message to %s: %w", configs.Quote(string(m.address)), err)
	}
	return m, nil
}

// check reads a copy of the message to its end.
func (m message) check() error {
	open := 0
	for i := 0; i < len(m.tags) && open >= 0; i++ {
		switch m.tags[i] {
		case '[':
			open++
		case ']':
			open--
		}
	}
	for m.fault == nil && m.more() {
		m.next()
	}
	switch {
	case m.fault != nil:
		return m.fault
	case open != 0:
		return errors.New("the brackets in its type tags do not pair up")
	case len(bytes.Trim(m.rest, "\x00")) > 0:
		return errors.New("it holds more than its type tags say")
	}
	return nil
}

// visitor is given each message, as parsed and as it came, with the latest time of the bundles around it.
type visitor func(m message, raw []byte, due Timetag)

// walk visits a packet's messages in order, up to the first fault.
func walk(packet []byte, depth int, due Timetag, visit visitor) error {
	if !bytes.HasPrefix(packet, []byte(bundleMark)) {
		m, err := parse(packet)
		if err == nil {
			visit(m, packet, due)
		}
		return err
	}
	if depth == MaxDepth {
		return fmt.Errorf("bundles are nested past the limit of %d deep", MaxDepth)
	}
	r := reader{rest: packet[len(bundleMark):]}
	due = max(due, Timetag(r.uint64()))
	for len(r.rest) > 0 {
		if element := r.blob(); r.fault == nil {
			if err := walk(element, depth+1, due, visit); err != nil {
				return err
			}
		}
	}
	if r.fault != nil {
		return fmt.Errorf("cannot read a bundle: %w", r.fault)
	}
	return nil
}
