//go:build linux && (amd64 || arm64)

package jack

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/internal/outbox"
	"continuo/ports/internal/patchbay"
)

const (
	system       = "jack"
	lead         = 2 * time.Millisecond
	watchEvery   = 100 * time.Millisecond
	rejoinEvery  = 500 * time.Millisecond
	drainTimeout = 2 * time.Second
	closeTimeout = drainTimeout + time.Second
)

type port struct {
	processor
	process uintptr // processor's callback, made once since purego never frees one
	bay     *patchbay.Bay
	stop    chan struct{}
	stopped chan struct{}
	finish  func() error
	looped  atomic.Bool // a client that we listen to listens to us, as a DAW does
}

// Open joins the server named by JACK_DEFAULT_SERVER, or the default one. If
// the server stops, the port drops what is sent and rejoins when it is back.
func Open(o ports.Options) (ports.Port, error) {
	p := &port{stop: make(chan struct{}), stopped: make(chan struct{})}
	p.options, p.queue = o.WithDefaults(), outbox.NewQueue()
	p.finish = sync.OnceValue(p.shutDown)
	opened := make(chan error)
	go p.run(opened)
	if err := <-opened; err != nil {
		return nil, err
	}
	return p, nil
}

// List returns the MIDI ports of devices and other programs.
func List() (ports.Listing, error) {
	c, err := openClient("continuo-ports")
	if err != nil {
		return ports.Listing{}, err
	}
	defer c.close()
	return patchbay.List(system, c), nil
}

func (p *port) Send(e music.Event) bool {
	defer p.gate.wanted.Store(1)
	return p.queue.Send(e)
}

func (p *port) Lead() time.Duration { return lead }
func (p *port) Info() ports.Info    { return p.bay.Info() }
func (p *port) Close() error        { return p.finish() }

// Delay is our own period, and the one that JACK adds to any loop.
func (p *port) Delay() time.Duration {
	if p.looped.Load() {
		return 2 * time.Duration(p.period.Load())
	}
	return time.Duration(p.period.Load())
}

func sharesClient(sources, destinations []ports.Peer) bool {
	return slices.ContainsFunc(sources, func(source ports.Peer) bool {
		client, _, _ := strings.Cut(source.Name, ":")
		return !source.Hardware && slices.ContainsFunc(destinations, func(d ports.Peer) bool { return strings.HasPrefix(d.Name, client+":") })
	})
}

func (p *port) shutDown() error {
	p.queue.Shut()
	p.gate.wanted.Store(1)
	close(p.stop)
	select {
	case <-p.stopped:
		return nil
	case <-time.After(closeTimeout):
		return errors.New("the JACK server does not answer, so the last MIDI messages may not have left")
	}
}

// run makes every call to the server. It keeps to one thread because libjack
// blocks SIGPIPE on the thread that opens a client, for its own threads to inherit.
func (p *port) run(opened chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.stopped)
	err := p.join()
	if err == nil {
		if p.bay, err = patchbay.New(system, p.options, p.client); err != nil {
			p.leave()
		}
	}
	if opened <- err; err != nil {
		return
	}
	for p.watch() {
		p.bay.Down("the JACK server has stopped; waiting for it to return")
		p.leave()
		if !p.rejoin() {
			return
		}
	}
	p.drain()
	p.leave()
}

func (p *port) join() error {
	c, err := openClient(p.options.Name)
	if err != nil {
		return err
	}
	if p.process == 0 {
		p.process = p.callback()
	}
	p.client, p.clock = c, newClock(int(c.sampleRate(c.handle)))
	p.gate.callback.Store(p.process)
	if err = c.start(&p.gate); err != nil {
		p.leave()
	}
	return err
}

func (p *port) leave() {
	p.gate.shut()
	p.close()
}

// pause returns false as soon as the port is closed.
func (p *port) pause(length time.Duration) bool {
	select {
	case <-p.stop:
		return false
	case <-time.After(length):
		return true
	}
}

// watch looks after the connections until the port is closed or the server has gone.
func (p *port) watch() (serverGone bool) {
	for p.pause(watchEvery) {
		if p.abandoned() {
			return true
		}
		if p.overran.Swap(false) {
			p.bay.Overran()
		}
		if p.heard.Swap(false) {
			sources := p.Connected(patchbay.In)
			if len(sources) == 0 && !p.Info().InConnected {
				p.bay.Dropped(patchbay.In) // it came and went between two looks
			}
			p.looped.Store(sharesClient(sources, p.Connected(patchbay.Out)))
		}
		p.bay.Refresh(p.client)
	}
	return false
}

// rejoin returns false if the port is closed first. With no process thread, it empties the queue itself.
func (p *port) rejoin() bool {
	for retry := time.Now().Add(rejoinEvery); p.pause(watchEvery); {
		for range p.queue.Len() {
			p.queue.Pop()
		}
		if time.Now().After(retry) {
			if p.join() == nil {
				return true
			}
			retry = time.Now().Add(rejoinEvery)
		}
	}
	return false
}

// drain waits until the queue is empty, and then until the last cycle's listeners have run.
func (p *port) drain() {
	const settle = 3 // cycles
	last := p.cycles.Load() + settle
	for deadline := time.Now().Add(drainTimeout); p.cycles.Load() < last && time.Now().Before(deadline) && !p.abandoned(); {
		if p.queue.Len() > 0 {
			last = p.cycles.Load() + settle
		}
		time.Sleep(time.Millisecond)
	}
}
