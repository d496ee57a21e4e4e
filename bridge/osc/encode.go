package osc

import (
	"encoding/binary"
	"math"

	goosc "github.com/hypebeast/go-osc/osc"
)

// Encode returns a message as a packet. It panics on a type that go-osc cannot write.
func Encode(address string, args ...any) []byte {
	data, err := (&goosc.Message{Address: address, Arguments: args}).MarshalBinary()
	if err != nil {
		panic(err)
	}
	return data
}

// stencils holds packets that go-osc has encoded, to be sent again with other
// numbers. Encoding makes garbage, and notes and faders come by the thousand.
type stencils map[shape][]byte

// shape is a message but for its numbers. Its tags are some of i and f, and last an s if there is text.
type shape struct{ address, tags, text string }

// mostStencils is far more than the addresses need, though not than the texts that a setting can take.
const mostStencils = 1024

// fill returns the packet, which is good until the next call.
func (all stencils) fill(s shape, numbers ...float64) []byte {
	packet := all[s]
	if packet == nil {
		args := make([]any, len(s.tags))
		for i, tag := range s.tags {
			args[i] = map[rune]any{'i': int32(0), 'f': float32(0), 's': s.text}[tag]
		}
		if len(all) == mostStencils {
			clear(all)
		}
		packet = Encode(s.address, args...)
		all[s] = packet
	}
	m, _ := parse(packet)
	for _, x := range numbers {
		if a := m.next(); a.tag == 'i' {
			binary.BigEndian.PutUint32(a.data, uint32(int32(x)))
		} else {
			binary.BigEndian.PutUint32(a.data, math.Float32bits(float32(x)))
		}
	}
	return packet
}
