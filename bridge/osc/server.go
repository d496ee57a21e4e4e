// Package osc serves a live session over OSC on UDP.
//
// One goroutine reads the socket, and another serves the packets in the order
// they arrived and sends everything that goes out. go-osc only encodes: its
// server reorders messages, and one bad address ends the process.
package osc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"

	"golang.org/x/sync/semaphore"

	"continuo/configs"
	"continuo/daemon/live"
)

// MaxSubscribers is how many ports may subscribe.
const MaxSubscribers = 64

// A burst waits in the inbox, and past its size in the socket's own buffer.
const (
	inboxPackets = 8192
	inboxBytes   = 4 << 20
	largestUDP   = 1 << 16
)

// Server is the OSC front end.
type Server struct {
	session *live.Session
	sockets
	routes  routes
	updates *live.Subscription
	inbox   chan *batch
	room    *semaphore.Weighted // in the inbox, in bytes
	cancel  context.CancelFunc
	reading sync.WaitGroup
	served  chan struct{}

	// These belong to the serving goroutine.
	agenda      *agenda
	subscribers []netip.AddrPort
	told        map[*configs.Setting]shown // each setting as listeners last heard it
	settings    configs.Settings           // kept here because a local would escape to the heap
	stencils    stencils
	spare       []live.Update
	running     *batch
	deferred    *batch // came during slow work, and waits for it
	ended       bool   // the subscription has
}

// Listen serves on the UDP address listen, and sends replies and the stream to out. Either may be empty.
func Listen(listen, out string, session *live.Session) (*Server, error) {
	s := &Server{
		session: session, routes: newRoutes(), inbox: make(chan *batch, inboxPackets), room: semaphore.NewWeighted(inboxBytes),
		served: make(chan struct{}), agenda: newAgenda(), told: map[*configs.Setting]shown{}, stencils: stencils{},
	}
	if err := s.openSockets(listen, out); err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	s.updates = session.Subscribe()
	if s.listening != nil {
		s.reading.Go(func() { s.read(ctx) })
	}
	go s.serve()
	return s, nil
}

// Close sends what is left of the stream, and stops. Close the session first,
// so that listeners get the last releases. Closing twice is harmless.
func (s *Server) Close() {
	s.cancel()
	s.updates.Cancel()
	<-s.served
	s.closeSockets()
	s.reading.Wait()
}

func (s *Server) read(ctx context.Context) {
	buffer := make([]byte, largestUDP)
	for {
		n, from, err := s.listening.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // about one packet, not about the socket
			continue
		}
		b := newBatch(packet{buffer[:n], unmapped(from)})
		if s.room.Acquire(ctx, int64(cap(b.data))) != nil {
			return
		}
		select {
		case s.inbox <- b:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) serve() {
	defer close(s.served)
	defer s.agenda.timer.Stop()
	for !s.ended {
		if next := s.await(nil); next != nil {
			s.run(next)
		}
		for s.deferred != nil {
			next := s.deferred
			s.deferred = nil
			s.run(next)
		}
	}
}

// await streams updates until there are messages to serve. It returns nil when finished is closed, or the session is.
func (s *Server) await(finished <-chan struct{}) *batch {
	for !s.ended {
		inbox, alarm := s.inbox, s.agenda.timer.C
		if s.deferred != nil {
			inbox, alarm = nil, nil
		} else if due, ok := s.agenda.pop(); ok {
			s.agenda.wind()
			return newBatch(due).open()
		}
		select {
		case b := <-inbox:
			s.room.Release(int64(cap(b.data)))
			return b.open()
		case <-alarm:
		case _, open := <-s.updates.Ready():
			s.stream()
			s.ended = !open
		case <-finished:
			return nil
		}
	}
	return nil
}

// meanwhile runs slow work. Once that has begun, playing is served as it
// arrives, up to the first packet that could have a reply: replies stay in order.
func (s *Server) meanwhile(work func(begun func())) {
	begun, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(finished)
		work(func() { close(begun) })
	}()
	select {
	case <-begun:
	case <-finished:
	}
	if !s.running.isLast() && s.deferred == nil {
		s.deferred = &batch{} // nothing may overtake the rest of this bundle
	}
	for next := s.await(finished); next != nil; next = s.await(finished) {
		if s.onlyPlays(next) {
			s.run(next)
		} else {
			s.deferred = next
		}
	}
	<-finished
}

func (s *Server) onlyPlays(b *batch) bool {
	for _, m := range b.messages {
		if found := s.routes.byPath[string(m.address)]; len(found) != 1 || found[0].Role != Playing {
			return false
		}
	}
	return b.fault == nil
}

// run serves all of a packet or, if it is malformed or past a limit, none of it.
func (s *Server) run(b *batch) {
	defer b.recycle()
	if b.fault == nil && len(s.agenda.waiting)+len(b.later) > MaxScheduled {
		b.fault = fmt.Errorf("the limit of %d scheduled bundles has been reached; %s/panic drops them", MaxScheduled, Root)
	}
	if b.fault != nil {
		s.send(b.from, toError, b.fault.Error())
		return
	}
	s.agenda.add(b.later)
	outer := s.running
	for s.running = b; !b.isLast(); {
		b.begun++
		s.dispatch(b.messages[b.begun-1], b.from, &b.request)
	}
	s.running = outer
}

func (s *Server) dispatch(m message, from netip.AddrPort, r *request) {
	found, err := s.routes.find(m.address)
	if err != nil {
		s.send(from, toError, err.Error())
	}
	for _, to := range found {
		*r = request{arguments: arguments{message: m}, server: s, session: s.session, from: from, route: to}
		switch err := to.serve(r); {
		case err == nil:
		case r.end() != nil && to.Args != "":
			s.send(from, toError, fmt.Sprintf("%s %s: %v", to.path, to.Args, err))
		default:
			s.send(from, toError, fmt.Sprintf("%s: %v", to.path, err))
		}
	}
}
