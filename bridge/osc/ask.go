package osc

import (
	"errors"
	"net"
	"time"

	"continuo/configs"
	"continuo/daemon/live"
)

// ErrNoAnswer means that no daemon replied in time.
var ErrNoAnswer = errors.New("no answer")

// AskStatus asks the daemon at an address how it is.
func AskStatus(address string, patience time.Duration) (facts []live.Fact, err error) {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err = conn.SetDeadline(time.Now().Add(patience)); err == nil {
		_, err = conn.Write(Encode(statusPath))
	}
	for buffer := make([]byte, largestUDP); err == nil; {
		var n int
		n, err = conn.Read(buffer)
		switch m, _ := Decode(buffer[:max(n, 0)]); {
		case m.Address == toDone:
			return facts, nil
		case m.Address == toState && len(m.Args) == 2:
			facts = append(facts, live.Fact{Name: configs.TextOf(m.Args[0]), Text: configs.TextOf(m.Args[1])})
		}
	}
	return nil, ErrNoAnswer
}
