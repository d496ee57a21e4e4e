package osc

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	goosc "github.com/hypebeast/go-osc/osc"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model/music"
)

// ErrOut marks an error of Listen's that is about where it sends, not where it listens.
var ErrOut = errors.New("cannot send OSC")

// sockets is one socket, or two if the listening one cannot reach out.
type sockets struct {
	listening, sending *net.UDPConn
	out                netip.AddrPort
}

func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

func resolve(address string) (netip.AddrPort, error) {
	resolved, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	return unmapped(resolved.AddrPort()), nil
}

func (s *sockets) openSockets(listen, out string) (err error) {
	if out != "" {
		if s.out, err = resolve(out); err != nil {
			return fmt.Errorf("%w to %s: %w", ErrOut, out, err)
		}
		if s.out.Port() == 0 {
			return fmt.Errorf("%w to %s: a port is needed", ErrOut, out)
		}
	}
	if listen != "" {
		conn, err := net.ListenPacket("udp", listen)
		if err != nil {
			return err
		}
		s.listening = conn.(*net.UDPConn)
		_ = s.listening.SetReadBuffer(inboxBytes) // the system's own size will do
	}
	own, to := s.Addr().Addr(), s.out.Addr()
	if s.sending = s.listening; out == "" || own.IsUnspecified() || own.IsLoopback() && to.IsLoopback() && own.Is4() == to.Is4() {
		return nil
	}
	if s.sending, err = socketFor(s.out); err != nil {
		s.closeSockets()
	}
	return err
}

// socketFor opens a socket that can reach an address, and that stays on loopback if the address does.
func socketFor(to netip.AddrPort) (*net.UDPConn, error) {
	var local net.UDPAddr
	if to.Addr().IsLoopback() {
		local.IP = to.Addr().AsSlice()
	}
	return net.ListenUDP("udp", &local)
}

// Addr returns the address that is listened on, which is not valid if there is none.
func (s *sockets) Addr() netip.AddrPort {
	if s.listening == nil {
		return netip.AddrPort{}
	}
	return unmapped(s.listening.LocalAddr().(*net.UDPAddr).AddrPort())
}

func (s *sockets) closeSockets() {
	for _, conn := range []*net.UDPConn{s.listening, s.sending} {
		if conn != nil {
			conn.Close()
		}
	}
}

// Encode returns a message as a packet. It panics on a type that go-osc cannot write.
func Encode(address string, args ...any) []byte {
	data, err := (&goosc.Message{Address: address, Arguments: args}).MarshalBinary()
	if err != nil {
		panic(err)
	}
	return data
}

// everyone is the asker of a message that nobody asked for.
var everyone netip.AddrPort

// send goes once each to the asker, to out and to the subscribers. One that is not listening misses it.
func (s *Server) send(asker netip.AddrPort, address string, args ...any) {
	data := Encode(address, args...)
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

func (s *Server) tell(asker netip.AddrPort, row *configs.Setting, settings *configs.Settings) {
	s.told[row] = row.Format(settings)
	switch value := row.Value(settings).(type) {
	case []float32:
		s.send(asker, toValue+row.Name, floats(value)...)
	case float64:
		s.send(asker, toValue+row.Name, float32(value))
	default:
		s.send(asker, toValue+row.Name, value)
	}
}

// tellNews leaves out what listeners have had in a reply.
func (s *Server) tellNews(rows ...*configs.Setting) {
	settings, err := s.session.Settings()
	for _, row := range rows {
		if err == nil && s.told[row] != row.Format(&settings) {
			s.tell(everyone, row, &settings)
		}
	}
}

func (s *Server) stream() {
	s.spare = s.updates.Take(s.spare)
	if !s.out.IsValid() && len(s.subscribers) == 0 {
		clear(s.told)
		return
	}
	for i := range s.spare {
		switch u := &s.spare[i]; u.Kind {
		case live.Played:
			s.streamPlayed(u.Event.Message, u.Source)
		case live.Reported:
			s.streamReport(&u.Report)
		case live.SettingChanged:
			s.tellNews(u.Setting)
		case live.Missed:
			s.tellNews(configs.Table...)
		case live.Notice:
			s.send(everyone, outNotice, u.Text)
		}
	}
}

func (s *Server) streamPlayed(m music.Message, source engine.Source) {
	switch {
	case m.StartsNote():
		s.send(everyone, outNote, int32(m.Data1), int32(m.Data2), int32(m.Channel())+1, source.String())
	case m.EndsNote():
		s.send(everyone, outNote, int32(m.Data1), int32(0), int32(m.Channel())+1, source.String())
	default:
		s.send(everyone, outMIDI, int32(m.Status), int32(m.Data1), int32(m.Data2))
	}
}

func (s *Server) streamReport(r *engine.Report) {
	switch r.Kind {
	case engine.Heard:
		s.send(everyone, outHeard, named(r.Chord.Name(r.Key), r.Keys)...)
	case engine.Reharmonised, engine.Accompanied:
		s.send(everyone, outChord, named(r.Chord.Name(r.Key), r.Keys)...)
	case engine.Predicted:
		s.send(everyone, outPrediction, ranked(r.Rank, r.Chance, r.Chord.Name(r.Key), r.Keys)...)
	case engine.KeyChanged:
		s.send(everyone, outKey, r.Key.String())
	case engine.Beat:
		s.send(everyone, outBeat, int32(r.Bar), int32(r.Beat))
	case engine.Surprised:
		s.send(everyone, outSurprise, r.Bits)
		s.send(everyone, outMelody, int32(r.Next), r.Chance)
	}
}
