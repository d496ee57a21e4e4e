package osc

import (
	"net/netip"
	"sync"
	"time"
)

type packet struct {
	data []byte
	from netip.AddrPort
}

// batch is a packet on its way through the server.
type batch struct {
	packet
	messages []message // those that are due now
	begun    int
	later    []appointment
	fault    error
	request  request // the one being served
}

// batches are pooled: the garbage of a busy sender would bring on collections, which pause the music.
var batches = sync.Pool{New: func() any { return new(batch) }}

// newBatch copies a packet.
func newBatch(p packet) *batch {
	b := batches.Get().(*batch)
	*b = batch{packet: packet{append(b.data[:0], p.data...), p.from}, messages: b.messages[:0]}
	return b
}

func (b *batch) recycle() {
	const usual = 1024 // a large buffer would take a small packet's room in the inbox
	if cap(b.data) <= usual {
		batches.Put(b)
	}
}

// open sorts the messages into those that are due and those that must wait.
func (b *batch) open() *batch {
	now := time.Now()
	b.fault = walk(b.data, 0, 0, func(m message, raw []byte, due Timetag) {
		if due.Time().After(now) {
			b.later = appoint(b.later, b.from, raw, due, now)
		} else {
			b.messages = append(b.messages, m)
		}
	})
	return b
}

func (b *batch) isLast() bool { return b.begun == len(b.messages) }
