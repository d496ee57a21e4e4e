package osc

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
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
