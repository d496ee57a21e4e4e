package osc

import (
	"net/netip"

	"continuo/configs"
	"continuo/model/music"
)

// everyone is the asker of a message that nobody asked for.
var everyone netip.AddrPort

// send goes once each to the asker, to out and to the subscribers. One that is not listening misses it.
func (s *Server) send(asker netip.AddrPort, address string, args ...any) {
	data := s.stencils.encode(address, args...)
	if asker.IsValid() {
		_, _ = s.listening.WriteToUDPAddrPort(data, asker)
	}
	if s.out.IsValid() && s.out != asker {
		_, _ = s.sending.WriteToUDPAddrPort(data, s.out)
	}
	for _, to := range s.subscribers {
		if to != asker && to != s.out {
			_, _ = s.listening.WriteToUDPAddrPort(data, to)
		}
	}
}

// sendChord sends a chord's name and its pitches, after its rank and chance if it has them.
func (s *Server) sendChord(asker netip.AddrPort, address, name string, keys music.Keys, rank ...any) {
	var args [2 + 1 + 128]any // an array, because what is appended escapes to the heap
	last := 0
	for _, number := range rank {
		args[last] = number
		last++
	}
	args[last] = name
	for pitch := range keys.All() {
		last++
		args[last] = int32(pitch)
	}
	s.send(asker, address, args[:last+1]...)
}

// shown is a setting's value as it is sent: a number, or else text.
type shown struct {
	number float64
	text   string
}

func show(row *configs.Setting, settings *configs.Settings) shown {
	if x, ok := row.Number(settings); ok {
		return shown{number: x}
	}
	return shown{text: row.Format(settings)}
}

// tell sends a setting's value, as it is in s.settings.
func (s *Server) tell(asker netip.AddrPort, row *configs.Setting) {
	value, address := show(row, &s.settings), toValue+row.Name
	switch s.told[row] = value; {
	case row.Kind == configs.Numbers:
		s.send(asker, address, floats(s.settings.Vector[:])...)
	case value.text != "":
		s.send(asker, address, value.text)
	case row.Kind == configs.Whole:
		s.send(asker, address, int32(value.number))
	default:
		s.send(asker, address, float32(value.number))
	}
}
