package osc

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"continuo/configs"
	"continuo/model"
	"continuo/model/music"
)

// arguments reads a message's arguments in order, and keeps the first fault.
type arguments struct {
	message message
	fault   error
	words   [32]byte // room for a usual value
}

func (a *arguments) more() bool { return a.fault == nil && a.message.more() }

// peek returns the next argument and leaves it there. It follows more.
func (a *arguments) peek() argument {
	ahead := a.message
	return ahead.next()
}

func (a *arguments) fail(format string, values ...any) {
	if a.fault == nil {
		a.fault = fmt.Errorf(format, values...)
	}
}

// end returns the first fault, counting arguments that were left over.
func (a *arguments) end() error {
	if a.more() {
		return errors.New("there are too many arguments")
	}
	return a.fault
}

func (a *arguments) next(name string) argument {
	if !a.more() {
		a.fail("%s is missing", name)
		return argument{tag: 'N'}
	}
	return a.message.next()
}

func (a *arguments) number(name string, low, high float64) float64 {
	value := a.next(name)
	x, ok := value.number()
	if !ok || !(x >= low && x <= high) {
		a.fail("%s must be a number from %g to %g, not %s", name, low, high, value)
		return low
	}
	return x
}

func (a *arguments) whole(name string, low, high int) int {
	x := a.number(name, float64(low), float64(high))
	if math.Abs(x-math.Round(x)) > 1e-3 {
		a.fail("%s must be a whole number, not %.6g", name, x)
	}
	return int(math.Round(x))
}

func (a *arguments) text(name string) string {
	value := a.next(name)
	if !value.isText() {
		a.fail("%s must be text, not %s", name, value)
	}
	return value.text()
}

// velocity takes a fader's fractions, but not a scale of 0 to 1, which would be all but silent.
func (a *arguments) velocity() uint8 {
	x := a.number("VELOCITY", 0, 127)
	if x > 0 && x < 1 {
		a.fail("VELOCITY runs from 1 to 127, or is 0 to release; %.6g is neither", x)
	}
	return uint8(math.Round(x))
}

// pressed is false for the 0 that a button sends when it is let go.
func (a *arguments) pressed() bool {
	if !a.more() {
		return true
	}
	if first := a.peek(); first.tag == 'N' || first.tag == 'I' || first.isText() && first.text() == "bang" {
		a.next("")
		return true
	}
	return a.number("a button's value", -math.MaxInt32, math.MaxInt32) != 0
}

func (a *arguments) chord() (keys music.Keys) {
	if !a.more() {
		a.fail("CHORD is missing")
		return keys
	}
	if a.peek().isText() {
		name := a.text("CHORD")
		chord, err := music.ParseChord(name)
		if err != nil {
			a.fail("%s is not a chord name such as F#m7/A", configs.Quote(name))
			return keys
		}
		return chord.Comping()
	}
	for a.more() {
		keys = keys.With(music.Pitch(a.whole("PITCH", 0, 127)))
	}
	return keys
}

func (a *arguments) point() (point model.Point) {
	count := 0
	for ahead := a.message; ahead.more(); ahead.next() {
		count++
	}
	if count != len(point) {
		a.fail("a point is %d numbers, not %d", len(point), count)
	}
	for i := range point {
		point[i] = float32(a.number("each coordinate", -configs.Farthest, configs.Farthest))
	}
	return point
}

// value joins what is left, since Max and Pd send "Eb major" as two words.
// The text lasts only as long as the request, so that a fader makes no garbage.
func (a *arguments) value() string {
	words := a.words[:0]
	for {
		value, ok := a.next("VALUE"), false
		if words, ok = value.appendWord(words); !ok {
			a.fail("VALUE must be a number or text, not %s", value)
		}
		if !a.more() {
			return unsafe.String(unsafe.SliceData(words), len(words))
		}
		words = append(words, ' ')
	}
}

// midi takes OSC's own MIDI type, or the bytes as numbers.
func (a *arguments) midi() music.Message {
	if a.more() && a.peek().tag == 'm' {
		packed := a.next("").data
		numbers := []byte{3: packed[1], 7: packed[2], 11: packed[3]}
		unpacked := arguments{message: message{tags: []byte("iii"), reader: reader{rest: numbers}}}
		m := unpacked.midi()
		a.fault = unpacked.fault
		return m
	}
	m := music.Message{Status: byte(a.whole("STATUS", music.StatusNoteOff, music.StatusReset))}
	if m.Status == music.StatusSysex || m.Status == music.StatusEndOfSysex {
		a.fail("sysex does not travel over OSC")
	}
	for i, data := range []*byte{&m.Data1, &m.Data2} {
		if i < music.DataBytes(m.Status) {
			*data = byte(a.whole("DATA", 0, 127))
		} else if a.more() {
			a.whole("DATA", 0, 255) // padding
		}
	}
	return m
}
