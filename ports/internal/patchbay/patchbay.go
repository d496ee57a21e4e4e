// Package patchbay looks after a port's connections for every back end: it
// finds peers by name, reconnects them, and tells the daemon what changed.
package patchbay

import (
	"fmt"
	"slices"
	"sync/atomic"

	"continuo/ports"
)

// Side is one half of a port.
type Side int

// In listens to sources, and Out plays to destinations.
const (
	In Side = iota
	Out
)

// Sides lists both.
var Sides = [...]Side{In, Out}

func (s Side) String() string { return [...]string{"input", "output"}[s] }

var (
	lost = [...]ports.NoticeKind{In: ports.InputLost, Out: ports.OutputLost}
	back = [...]ports.NoticeKind{In: ports.InputBack, Out: ports.OutputBack}
)

// Graph is a MIDI system as one client sees it.
type Graph interface {
	// Own returns the name of the client's own port.
	Own(Side) string
	// Peers lists what that port could be connected to.
	Peers(Side) []ports.Peer
	// Connected lists what it is connected to.
	Connected(Side) []ports.Peer
	// Connect connects it to one of Peers.
	Connect(Side, ports.Peer) error
}

// List returns the choices that a graph offers.
func List(system string, g Graph) ports.Listing {
	return ports.Listing{System: system, Inputs: g.Peers(In), Outputs: g.Peers(Out)}
}

// Bay keeps the connections of one port. One goroutine at a time may call its
// methods, except for Info, which any may.
type Bay struct {
	system   string
	notify   func(ports.Notice)
	sides    [2]sideState
	hardware bool
	info     atomic.Pointer[ports.Info]
}

type sideState struct {
	asked     string       // as the user typed it; empty for a virtual port
	name      string       // the peer that asked stands for, or our own port
	others    []ports.Peer // the choices that were passed over at the start
	connected []ports.Peer
	unplugged []string // devices that vanished while someone else had them connected to us
	dropped   bool
}

// New makes the connections that the options name.
func New(system string, o ports.Options, g Graph) (*Bay, error) {
	b := &Bay{system: system, notify: o.Notify, sides: [2]sideState{In: {asked: o.In}, Out: {asked: o.Out}}}
	var chosen [2]ports.Peer
	for _, side := range Sides {
		if state := &b.sides[side]; state.asked != "" {
			var err error
			state.others = g.Peers(side)
			if chosen[side], err = Choose(side, state.asked, state.others); err != nil {
				return nil, err
			}
		}
	}
	if feedsBack(chosen[In].Name, chosen[Out].Name) {
		return nil, fmt.Errorf("the output %q leads straight back to the input: use one loopback port for each direction", chosen[Out].Name)
	}
	for _, side := range []Side{Out, In} { // input last, so that none arrives if opening fails
		state := &b.sides[side]
		if state.asked == "" {
			continue
		}
		if err := g.Connect(side, chosen[side]); err != nil {
			return nil, fmt.Errorf("connecting the MIDI %v %q: %w", side, chosen[side].Name, err)
		}
		state.name, state.connected = chosen[side].Name, []ports.Peer{chosen[side]}
		state.others = slices.DeleteFunc(slices.Clone(state.others), named(state.name))
	}
	b.Refresh(g)
	return b, nil
}

// Info implements ports.Port.
func (b *Bay) Info() ports.Info { return *b.info.Load() }

// Dropped records that a connection broke, so that the next Refresh reports it
// even if it was too brief to be seen, or has been made again.
func (b *Bay) Dropped(side Side) { b.sides[side].dropped = true }

// Refresh reconnects peers that have returned, and reports what changed.
func (b *Bay) Refresh(g Graph) {
	var notices []ports.Notice
	for _, side := range Sides {
		state := &b.sides[side]
		notices = append(notices, state.update(side, g)...)
		if state.reconnect(side, g) {
			notices = append(notices, state.update(side, g)...)
		}
		if state.asked == "" {
			state.name = g.Own(side)
		}
	}
	b.publish(notices...)
}

// Overran reports that input came faster than it was read.
func (b *Bay) Overran() {
	b.notify(ports.Notice{Kind: ports.InputLost, Text: "MIDI input overran, and some messages were lost"})
}

// Down reports that the whole system has gone, for the reason given.
func (b *Bay) Down(why string) {
	for i := range b.sides {
		state := &b.sides[i]
		for _, peer := range state.connected {
			state.remember(peer)
		}
		state.connected = nil
	}
	b.publish(ports.Notice{Kind: ports.InputLost, Text: "no MIDI input: " + why}, ports.Notice{Kind: ports.OutputLost, Text: "no MIDI output: " + why})
}

// publish sets Info first, so that whoever gets a notice sees its effect.
func (b *Bay) publish(notices ...ports.Notice) {
	in, out := &b.sides[In], &b.sides[Out]
	if len(in.connected) > 0 {
		b.hardware = !slices.ContainsFunc(in.connected, func(p ports.Peer) bool { return !p.Hardware })
	}
	info := ports.Info{
		System: b.system, In: in.name, Out: out.name, Hardware: b.hardware,
		InConnected: len(in.connected) > 0, OutConnected: len(out.connected) > 0,
	}
	b.info.Store(&info)
	for _, notice := range notices {
		b.notify(notice)
	}
}

func (s *sideState) update(side Side, g Graph) (notices []ports.Notice) {
	now := g.Connected(side)
	for _, peer := range s.connected {
		if !slices.Contains(now, peer) {
			notices = append(notices, ports.Notice{Kind: lost[side], Text: fmt.Sprintf("MIDI %v %q has gone", side, peer.Name)})
			if !slices.Contains(g.Peers(side), peer) {
				s.remember(peer)
			}
		}
	}
	if s.dropped && len(notices) == 0 {
		notices, s.connected = append(notices, ports.Notice{Kind: lost[side], Text: fmt.Sprintf("a MIDI %v was disconnected", side)}), nil
	}
	for _, peer := range now {
		if !slices.Contains(s.connected, peer) {
			notices = append(notices, ports.Notice{Kind: back[side], Text: fmt.Sprintf("MIDI %v %q is connected", side, peer.Name)})
		}
	}
	s.connected, s.dropped = now, false
	return notices
}

// remember leaves programs out: they make their own connections, and fail if one exists.
func (s *sideState) remember(peer ports.Peer) {
	if peer.Hardware && !slices.Contains(s.unplugged, peer.Name) {
		s.unplugged = append(s.unplugged, peer.Name)
	}
}

// reconnect leaves a connection that fails for the next Refresh to try.
func (s *sideState) reconnect(side Side, g Graph) (changed bool) {
	s.unplugged = slices.DeleteFunc(s.unplugged, s.isConnected)
	missing := s.asked != "" && !s.isConnected(s.name)
	if !missing && len(s.unplugged) == 0 {
		return false
	}
	peers := g.Peers(side)
	if missing && !slices.ContainsFunc(peers, named(s.name)) {
		// Some programs put their process id in the name. A port that was there
		// all along, such as a device's second one, is no stand-in.
		if renamed, err := Choose(side, s.asked, peers); err == nil && !slices.ContainsFunc(s.others, named(renamed.Name)) {
			s.name = renamed.Name
		}
	}
	for _, peer := range peers {
		wanted := missing && peer.Name == s.name || slices.Contains(s.unplugged, peer.Name)
		if wanted && g.Connect(side, peer) == nil {
			changed = true
		}
	}
	return changed
}

func (s *sideState) isConnected(name string) bool {
	return slices.ContainsFunc(s.connected, named(name))
}

func named(name string) func(ports.Peer) bool {
	return func(p ports.Peer) bool { return p.Name == name }
}
