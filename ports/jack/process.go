//go:build linux && (amd64 || arm64)

package jack

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/internal/outbox"
	"continuo/ports/internal/wire"
)

// processor runs on JACK's process thread. It allocates only the text of an incoming sysex.
type processor struct {
	*client // set while no cycle runs
	gate    gate
	clock   *clock
	options ports.Options
	queue   *outbox.Queue

	cycles         atomic.Uint64 // those that entered Go
	period         atomic.Int64  // a time.Duration
	heard, overran atomic.Bool

	parser    wire.Parser
	arguments [4]uintptr
	event     midiEvent
	bytes     [64 << 10]byte // more than any server's buffer holds
}

// callback returns cycle as a C function, for a gate to call.
func (p *processor) callback() uintptr {
	return purego.NewCallback(func(frames uint32) { p.cycle(uintptr(frames)) })
}

// call passes a list that is already on the heap, where purego would copy any other.
func (p *processor) call(function uintptr, arguments ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, p.arguments[:copy(p.arguments[:], arguments)]...)
	return result
}

func (p *processor) cycle(frames uintptr) {
	lateBy := float64(uint32(p.call(p.framesSinceCycleStart, p.handle))) * p.clock.nominal
	period := time.Duration(float64(frames) * p.clock.nominal)
	p.period.Store(int64(period))
	began := time.Since(p.options.Origin) - min(time.Duration(lateBy), period)
	p.clock.advance(uint32(p.call(p.lastFrameTime, p.handle)), int(frames), began)
	p.gate.wanted.Store(0) // before looking at the queue, so that no Send is missed
	p.write(p.gate.outBuffer)
	p.read(p.gate.inBuffer)
	if p.queue.Len() > 0 || p.queue.IsShut() {
		p.gate.wanted.Store(1)
	}
	p.cycles.Add(1)
}

func (p *processor) read(buffer uintptr) {
	for i := range uint32(p.call(p.eventCount, buffer)) {
		if int32(p.call(p.eventGet, uintptr(unsafe.Pointer(&p.event)), buffer, uintptr(i))) == 0 {
			p.parser.Feed(unsafe.Slice(p.event.bytes, p.event.size), p.receive)
			p.heard.Store(true)
		}
	}
	if uint32(p.call(p.lostEventCount, buffer)) > 0 {
		p.overran.Store(true)
	}
}

func (p *processor) receive(m music.Message) {
	p.options.Receive(music.Event{At: p.clock.current.timeOf(int(p.event.offset)), Message: m})
}

// write leaves in the queue what is not yet due, and what the buffer has no room for.
func (p *processor) write(buffer uintptr) {
	capacity := min(int(p.call(p.maxEventSize, buffer)), len(p.bytes))
	earliest := 0
	for e, ok := p.queue.Peek(); ok; e, ok = p.queue.Peek() {
		offset, due := p.clock.departure(e.At)
		if !due && !p.queue.IsShut() {
			return
		}
		if due {
			earliest = max(earliest, offset) // JACK wants offsets in order
		}
		if len(e.Sysex) < capacity { // a longer one can never be sent: JACK has no way to split it
			size := uintptr(len(e.AppendTo(p.bytes[:0])))
			if size > p.call(p.maxEventSize, buffer) ||
				int32(p.call(p.eventWrite, buffer, uintptr(earliest), uintptr(unsafe.Pointer(&p.bytes)), size)) != 0 {
				return
			}
		}
		p.queue.Pop()
	}
}
