package osc

import (
	"net/netip"

	"continuo/configs"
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
