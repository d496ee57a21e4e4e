package osc

import (
	"encoding/binary"
	"math"
	"strings"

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
type stencils map[string]stencil // by address, types and texts

type stencil struct {
	packet []byte
	parsed message // which points into the packet
}

// mostStencils is far more than the addresses need, though not than the texts that they can carry.
const mostStencils = 1024

// encode is Encode for int32, float32 and string. The packet is good until the next call.
func (all stencils) encode(address string, args ...any) []byte {
	key := append(append(make([]byte, 0, 256), address...), 0)
	for _, arg := range args {
		switch arg := arg.(type) {
		case int32:
			key = append(key, 'i')
		case float32:
			key = append(key, 'f')
		default:
			key = append(append(append(key, 's'), arg.(string)...), 0)
		}
	}
	s, kept := all[string(key)]
	if !kept {
		if len(all) == mostStencils {
			clear(all)
		}
		s.packet = blank(address, args)
		s.parsed, _ = parse(s.packet)
		all[string(key)] = s
	}
	for _, arg := range args {
		switch place := s.parsed.next().data; arg := arg.(type) {
		case int32:
			binary.BigEndian.PutUint32(place, uint32(arg))
		case float32:
			binary.BigEndian.PutUint32(place, math.Float32bits(arg))
		}
	}
	return s.packet
}

// blank encodes copies, so that the originals can stay on their caller's stack.
// A zero byte would end a text early, and so is replaced.
func blank(address string, args []any) []byte {
	copies := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int32:
			copies[i] = int32(0)
		case float32:
			copies[i] = float32(0)
		case string:
			copies[i] = strings.ReplaceAll(strings.Clone(arg), "\x00", "?")
		}
	}
	return Encode(strings.Clone(address), copies...)
}
