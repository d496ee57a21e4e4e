//go:build cgo && (darwin || windows || (linux && rtmidi))

package rtmidi

import (
	"fmt"
	"runtime"
	"sync"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/internal/outbox"
	"continuo/ports/internal/patchbay"
)

const (
	system     = "rtmidi"
	watchEvery = 200 * time.Millisecond
)

type port struct {
	bay    *patchbay.Bay
	writer *outbox.Writer
	close  func()
}

// Open makes the ports. The input stays open, though silent, after Close.
func Open(o ports.Options) (ports.Port, error) {
	p, opened, stop := new(port), make(chan error), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { p.run(o.WithDefaults(), opened, stop) })
	if err := <-opened; err != nil {
		return nil, err
	}
	p.close = sync.OnceFunc(func() {
		p.writer.Close()
		close(stop)
		running.Wait()
	})
	return p, nil
}

// List returns the ports of devices and other programs.
func List() (ports.Listing, error) {
	d, err := newDriver(ports.Options{}.WithDefaults())
	if err != nil {
		return ports.Listing{}, err
	}
	defer d.close()
	return patchbay.List(system, d), nil
}

func (p *port) Send(e music.Event) bool { return p.writer.Send(e) }
func (p *port) Lead() time.Duration     { return 0 }
func (p *port) Info() ports.Info        { return p.bay.Info() }

func (p *port) Close() error {
	p.close()
	return nil
}

// run keeps to one thread because CoreMIDI updates its list of ports through
// the run loop of the thread that first used it.
func (p *port) run(o ports.Options, opened chan<- error, stop <-chan struct{}) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d, err := newDriver(o)
	if err == nil {
		defer d.close()
		err = p.start(d)
	}
	if opened <- err; err != nil {
		return
	}
	for {
		select {
		case <-stop:
			return
		case <-time.After(watchEvery):
			p.bay.Refresh(d)
		}
	}
}

func (p *port) start(d *driver) (err error) {
	if runtime.GOOS == "windows" { // where RtMidi only pretends to make a virtual port
		if d.options, err = withLoopbacks(d.options, d.Peers(patchbay.In), d.Peers(patchbay.Out)); err != nil {
			return err
		}
	}
	for _, side := range patchbay.Sides {
		if !d.isVirtual(side) {
			continue
		}
		if err := d.openVirtual(side); err != nil {
			return fmt.Errorf("making the MIDI port %q: %w", d.Own(side), err)
		}
	}
	if p.bay, err = patchbay.New(system, d.options, d); err == nil {
		p.writer = outbox.NewWriter(d.write)
	}
	return err
}
