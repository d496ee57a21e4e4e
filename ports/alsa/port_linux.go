package alsa

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/internal/outbox"
	"continuo/ports/internal/patchbay"
	"continuo/ports/internal/wire"
)

const system = "alsa"

type port struct {
	options ports.Options
	seq     *sequencer
	bay     *patchbay.Bay
	writer  *outbox.Writer
	close   func() error

	// The reading goroutine's own.
	now     time.Duration
	parsers map[address]*wire.Parser // a sysex arrives in pieces, which several senders may interleave
}

// Open makes the ports. Events are stamped as they are read, and leave as soon as they are sent.
func Open(o ports.Options) (ports.Port, error) {
	o = o.WithDefaults()
	seq, err := openSequencer()
	if err != nil {
		return nil, err
	}
	p := &port{options: o, seq: seq, parsers: map[address]*wire.Parser{}}
	if err = seq.register(o); err != nil {
		err = fmt.Errorf("making ALSA ports: %w", err)
	} else {
		p.bay, err = patchbay.New(system, o, seq)
	}
	if err != nil {
		return nil, errors.Join(err, seq.file.Close())
	}
	p.writer = outbox.NewWriter((&sender{seq: seq}).write)
	var reading sync.WaitGroup
	reading.Go(p.read)
	p.close = sync.OnceValue(func() error {
		p.writer.Close()
		defer reading.Wait()
		return seq.file.Close()
	})
	return p, nil
}

// List returns the ports of devices and other programs.
func List() (ports.Listing, error) {
	seq, err := openSequencer()
	if err != nil {
		return ports.Listing{}, err
	}
	defer seq.file.Close()
	return patchbay.List(system, seq), nil
}

func (p *port) Send(e music.Event) bool { return p.writer.Send(e) }
func (p *port) Lead() time.Duration     { return 0 }
func (p *port) Info() ports.Info        { return p.bay.Info() }
func (p *port) Close() error            { return p.close() }

// read also looks after the connections, so the notice that a source has gone
// follows that source's last message.
func (p *port) read() {
	buffer := make([]byte, 2*largestPool*cellSize)
	for {
		n, err := p.seq.file.Read(buffer)
		p.now = time.Since(p.options.Origin)
		switch {
		case errors.Is(err, os.ErrClosed):
			return
		case errors.Is(err, syscall.ENOSPC): // the kernel has thrown the whole queue away, with any notices
			clear(p.parsers)
			p.bay.Overran()
			p.bay.Refresh(p.seq)
		case err != nil:
			p.bay.Down("the ALSA sequencer failed: " + err.Error())
			return
		default:
			p.dispatch(buffer[:n])
		}
	}
}

func (p *port) dispatch(read []byte) {
	rewired := false
	for e, sysex, rest, ok := cutEvent(read); ok; e, sysex, rest, ok = cutEvent(rest) {
		kind, dest := e[atKind], e.address(atDest)
		switch {
		case kind >= kindClientStart && kind <= kindUnsubscribed:
			rewired = true
			for _, side := range patchbay.Sides {
				if kind == kindUnsubscribed && dest == p.seq.own[side] {
					p.bay.Dropped(side)
				}
			}
			continue
		case dest != p.seq.own[patchbay.In]:
			continue
		case rewired: // the notice must not come after, and so cancel, a note from the next source
			p.bay.Refresh(p.seq)
			rewired = false
		}
		if kind == kindSysex {
			p.parser(e.address(atSource)).Feed(sysex, p.receive)
		} else {
			e.decode(p.receive)
		}
	}
	if rewired {
		p.bay.Refresh(p.seq)
	}
}

func (p *port) parser(source address) *wire.Parser {
	if p.parsers[source] == nil {
		p.parsers[source] = new(wire.Parser)
	}
	return p.parsers[source]
}

func (p *port) receive(m music.Message) { p.options.Receive(music.Event{At: p.now, Message: m}) }
