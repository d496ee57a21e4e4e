package osc

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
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

// Decode reads one message, which is not a bundle.
func Decode(packet []byte) (Message, error) {
	m, err := parse(packet)
	decoded := Message{Address: string(m.address)}
	for m.more() {
		decoded.Args = append(decoded.Args, m.next().value())
	}
	return decoded, err
}

// argument is a type tag and its bytes, without padding.
type argument struct {
	tag  byte
	data []byte
}

func (a argument) isText() bool { return a.tag == 's' || a.tag == 'S' || a.tag == 'c' }

func (a argument) text() string {
	if a.tag == 'c' {
		return string(rune(binary.BigEndian.Uint32(a.data)))
	}
	return string(a.data)
}

func (a argument) integer() (n int64, ok bool) {
	switch a.tag {
	case 'i':
		return int64(int32(binary.BigEndian.Uint32(a.data))), true
	case 'h':
		return int64(binary.BigEndian.Uint64(a.data)), true
	case 'T':
		return 1, true
	}
	return 0, a.tag == 'F'
}

func (a argument) number() (x float64, ok bool) {
	switch a.tag {
	case 'f':
		return float64(math.Float32frombits(binary.BigEndian.Uint32(a.data))), true
	case 'd':
		return math.Float64frombits(binary.BigEndian.Uint64(a.data)), true
	}
	n, ok := a.integer()
	return float64(n), ok
}

// appendWord appends a number or text as a setting reads it.
func (a argument) appendWord(words []byte) ([]byte, bool) {
	if n, ok := a.integer(); ok {
		return strconv.AppendInt(words, n, 10), true
	}
	if x, ok := a.number(); ok {
		return strconv.AppendFloat(words, x, 'f', -1, 8*len(a.data)), true
	}
	return append(words, a.text()...), a.isText()
}

func (a argument) value() any {
	n, _ := a.integer()
	x, _ := a.number()
	switch a.tag {
	case 'i':
		return int32(n)
	case 'h':
		return n
	case 'f':
		return float32(x)
	case 'd':
		return x
	case 's', 'S', 'c':
		return a.text()
	case 'b':
		return a.data
	case 'm':
		return MIDI(a.data)
	case 'r':
		return Colour(a.data)
	case 't':
		return Timetag(binary.BigEndian.Uint64(a.data))
	case 'T', 'F':
		return n == 1
	case 'I':
		return Impulse{}
	}
	return nil
}

// String is for errors.
func (a argument) String() string {
	if a.isText() {
		return configs.Quote(a.text())
	}
	if _, ok := a.number(); ok {
		return fmt.Sprint(a.value())
	}
	return map[byte]string{'N': "nil", 'b': "a blob", 'm': "a MIDI message", 'r': "a colour", 't': "a timetag", 'I': "an impulse"}[a.tag]
}
