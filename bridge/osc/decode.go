package osc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"continuo/configs"
)

// Message is an OSC message. Its arguments are int32, int64, float32, float64,
// string, bool, []byte, MIDI, Timetag, Colour, Impulse or nil. Arrays are flattened.
type Message struct {
	Address string
	Args    []any
}

type (
	// MIDI is a port, a status and two data bytes.
	MIDI [4]byte
	// Timetag counts from 1900, in seconds with 32 bits of fraction.
	Timetag uint64
	// Colour is red, green, blue and alpha.
	Colour [4]byte
	// Impulse is a bang.
	Impulse struct{}
)

const secondsFrom1900To1970 = 2208988800

// Time is in the past for the tag that means "at once".
func (t Timetag) Time() time.Time {
	return time.Unix(int64(t>>32)-secondsFrom1900To1970, int64(uint64(uint32(t))*uint64(time.Second)>>32))
}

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

func (r *reader) string() string {
	end := bytes.IndexByte(r.rest, 0)
	if end < 0 {
		end = len(r.rest)
	}
	if text := r.take(end + 1); r.fault == nil {
		return string(text[:end])
	}
	return ""
}

// Decode reads one message, which is not a bundle.
func Decode(packet []byte) (Message, error) {
	if len(packet) == 0 || packet[0] != '/' {
		return Message{}, errors.New("that is not OSC: a packet starts with an address such as /continuo/note, or with #bundle")
	}
	r := reader{rest: packet}
	m := Message{Address: r.string()}
	if len(m.Address) > MaxAddress {
		return Message{}, fmt.Errorf("an address is past the limit of %d bytes", MaxAddress)
	}
	if len(r.rest) > 0 { // the oldest senders leave the type tags out
		m.Args = r.arguments()
	}
	switch {
	case r.fault != nil && m.Address == "":
		return Message{}, errors.New("that is not OSC: the address must end with zero bytes, at a multiple of four")
	case r.fault != nil:
		return Message{}, fmt.Errorf("cannot read the message to %s: %w", configs.Quote(m.Address), r.fault)
	}
	return m, nil
}

func (r *reader) arguments() []any {
	tags := r.string()
	if r.fault == nil && (tags == "" || tags[0] != ',') {
		r.fault = errors.New("its type tags do not start with a comma")
	}
	if r.fault != nil {
		return nil
	}
	args, open := make([]any, 0, len(tags)-1), 0
	for i := 1; i < len(tags) && r.fault == nil && open >= 0; i++ {
		switch tags[i] {
		case '[':
			open++
		case ']':
			open--
		default:
			args = append(args, r.argument(tags[i]))
		}
	}
	switch {
	case r.fault != nil:
	case open != 0:
		r.fault = errors.New("the brackets in its type tags do not pair up")
	case len(bytes.Trim(r.rest, "\x00")) > 0:
		r.fault = errors.New("it holds more than its type tags say")
	}
	return args
}

func (r *reader) argument(tag byte) any {
	switch tag {
	case 'i':
		return int32(r.uint32())
	case 'h':
		return int64(r.uint64())
	case 'f':
		return math.Float32frombits(r.uint32())
	case 'd':
		return math.Float64frombits(r.uint64())
	case 's', 'S':
		return r.string()
	case 'c':
		return string(rune(r.uint32()))
	case 'b':
		return r.blob()
	case 'm':
		return MIDI(r.take(4))
	case 'r':
		return Colour(r.take(4))
	case 't':
		return Timetag(r.uint64())
	case 'T', 'F':
		return tag == 'T'
	case 'I':
		return Impulse{}
	case 'N':
	default:
		r.fault = fmt.Errorf("%q is not a type tag", tag)
	}
	return nil
}

// visitor is given each message, as decoded and as it came, with the latest time of the bundles around it.
type visitor func(m Message, raw []byte, due Timetag)

// walk visits a packet's messages in order, up to the first fault.
func walk(packet []byte, depth int, due Timetag, visit visitor) error {
	if !bytes.HasPrefix(packet, []byte(bundleMark)) {
		m, err := Decode(packet)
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
