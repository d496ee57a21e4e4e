// Package memory is a MIDI port for tests, which play the part of the other end.
package memory

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/ring"
)

// Port is a ports.Port. Its other methods may be called from any goroutine.
type Port struct {
	options      ports.Options
	queue        *ring.Ring[music.Event]
	closed, full atomic.Bool
	lead         atomic.Int64

	receiving, notifying sync.Mutex

	mu   sync.Mutex
	info ports.Info
	sent []music.Event
}

// Capacity is how many events a Port takes between two calls of Sent.
const Capacity = 1 << 16

// Open returns a port that is connected on both sides.
func Open(o ports.Options) *Port {
	o = o.WithDefaults()
	info := ports.Info{System: "memory", In: o.Name + " In", Out: o.Name + " Out", InConnected: true, OutConnected: true}
	return &Port{options: o, queue: ring.New[music.Event](Capacity), info: info}
}

// Send implements ports.Port.
func (p *Port) Send(e music.Event) bool { return !p.closed.Load() && !p.full.Load() && p.queue.Push(e) }

// Lead implements ports.Port.
func (p *Port) Lead() time.Duration { return time.Duration(p.lead.Load()) }

// Info implements ports.Port.
func (p *Port) Info() ports.Info {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.info
}

// Close implements ports.Port.
func (p *Port) Close() error {
	p.receiving.Lock()
	defer p.receiving.Unlock()
	p.closed.Store(true)
	return nil
}

// Play delivers messages stamped with the present time.
func (p *Port) Play(messages ...music.Message) {
	for _, m := range messages {
		p.Deliver(music.Event{At: time.Since(p.options.Origin), Message: m})
	}
}

// Deliver passes an event to Options.Receive, unless the port is closed.
func (p *Port) Deliver(e music.Event) {
	p.receiving.Lock()
	defer p.receiving.Unlock()
	if !p.closed.Load() {
		p.options.Receive(e)
	}
}

// Notify connects or disconnects a side, and tells Options.Notify.
func (p *Port) Notify(kind ports.NoticeKind) {
	p.notifying.Lock()
	defer p.notifying.Unlock()
	p.mu.Lock()
	if kind == ports.InputLost || kind == ports.InputBack {
		p.info.InConnected = kind == ports.InputBack
	} else {
		p.info.OutConnected = kind == ports.OutputBack
	}
	p.mu.Unlock()
	p.options.Notify(ports.Notice{Kind: kind, Text: kind.String()})
}

// Sent returns everything that Send has taken so far.
func (p *Port) Sent() []music.Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	for e, ok := p.queue.Pop(); ok; e, ok = p.queue.Pop() {
		p.sent = append(p.sent, e)
	}
	return slices.Clone(p.sent)
}

// SetFull makes Send refuse events, or take them again.
func (p *Port) SetFull(full bool) { p.full.Store(full) }

// SetLead sets what Lead returns.
func (p *Port) SetLead(lead time.Duration) { p.lead.Store(int64(lead)) }

// SetHardware sets Info().Hardware.
func (p *Port) SetHardware(hardware bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.info.Hardware = hardware
}
