//go:build cgo && (darwin || windows || (linux && rtmidi))

package rtmidi

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"gitlab.com/gomidi/midi/v2/drivers/rtmididrv/imported/rtmidi"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/internal/patchbay"
	"continuo/ports/internal/wire"
)

// The binding's own error texts point into freed memory, so none is ever read or passed on.
var (
	errNoSystem = fmt.Errorf("RtMidi is %w: it could not reach the MIDI system", ports.ErrUnavailable)
	errNoPort   = errors.New("the port would not open; another program may have it")
)

// queueSize is for polling, which is not used: input comes by callback.
const queueSize = 1024

// driver is a patchbay.Graph over RtMidi. Closing an RtMidi input while
// messages arrive crashes the process, so inputs are muted instead, and left
// for the process's exit to close.
type driver struct {
	options ports.Options
	scouts  [2]rtmidi.MIDI // never opened; they list ports
	joined  [2]ports.Peer  // the zero value if that side is not open

	receiving sync.Mutex
	input     *wire.Parser // identifies the one input that is not muted

	sending sync.Mutex
	output  rtmidi.MIDIOut
	bytes   []byte
}

func newDriver(o ports.Options) (*driver, error) {
	in, err := rtmidi.NewMIDIIn(rtmidi.APIUnspecified, o.Name, queueSize)
	if err != nil {
		return nil, errNoSystem
	}
	out, err := rtmidi.NewMIDIOut(rtmidi.APIUnspecified, o.Name)
	if err != nil {
		in.Destroy()
		return nil, errNoSystem
	}
	return &driver{options: o, scouts: [2]rtmidi.MIDI{in, out}}, nil
}

func (d *driver) close() {
	d.listenTo(nil)
	d.playTo(nil)
	for _, scout := range d.scouts {
		_ = scout.Close() // frees it; nothing was open that could fail to close
	}
}

func (d *driver) Own(side patchbay.Side) string {
	return d.options.Name + [2]string{" In", " Out"}[side]
}

func (d *driver) isVirtual(side patchbay.Side) bool {
	return [2]string{d.options.In, d.options.Out}[side] == ""
}

// listed returns the ports that a handle sees, by RtMidi's index.
func (d *driver) listed(handle rtmidi.MIDI) []ports.Peer {
	count, _ := handle.PortCount()
	names := make([]string, count)
	for i := range names {
		names[i], _ = handle.PortName(i) // empty if the port has just gone
	}
	return peersNamed(runtime.GOOS, d.options.Name, names)
}

func (d *driver) Peers(side patchbay.Side) []ports.Peer {
	return slices.DeleteFunc(d.listed(d.scouts[side]), func(p ports.Peer) bool { return p.Name == "" })
}

// Connected goes by the list of ports, since RtMidi says nothing when a peer
// leaves. Nor does it say who uses a virtual port, which counts as connected.
func (d *driver) Connected(side patchbay.Side) []ports.Peer {
	if !d.isVirtual(side) && !slices.Contains(d.Peers(side), d.joined[side]) {
		d.joined[side] = ports.Peer{}
		return nil
	}
	return []ports.Peer{d.joined[side]}
}

func (d *driver) Connect(side patchbay.Side, peer ports.Peer) error {
	return d.open(side, peer, func(handle rtmidi.MIDI) error {
		index := slices.Index(d.listed(handle), peer)
		if index < 0 {
			return errNoPort
		}
		return handle.OpenPort(index, d.Own(side))
	})
}

func (d *driver) openVirtual(side patchbay.Side) error {
	return d.open(side, ports.Peer{Name: d.Own(side)}, func(handle rtmidi.MIDI) error { return handle.OpenVirtualPort(d.Own(side)) })
}

// open takes a fresh handle each time, because one that has failed once reports failure for ever.
func (d *driver) open(side patchbay.Side, peer ports.Peer, attach func(rtmidi.MIDI) error) error {
	err := [2]func(func(rtmidi.MIDI) error) error{d.openInput, d.openOutput}[side](attach)
	if err == nil {
		d.joined[side] = peer
	}
	return err
}

func (d *driver) openInput(attach func(rtmidi.MIDI) error) error {
	in, err := rtmidi.NewMIDIIn(rtmidi.APIUnspecified, d.options.Name, queueSize)
	if err != nil {
		return errNoSystem
	}
	parser := new(wire.Parser)
	d.listenTo(parser)
	// By default RtMidi drops sysex and clock. Its timestamps are gaps, whose sum drifts.
	if in.IgnoreTypes(false, false, false) != nil ||
		in.SetCallback(func(_ rtmidi.MIDIIn, bytes []byte, _ float64) { d.receive(parser, bytes) }) != nil ||
		attach(in) != nil {
		_ = in.CancelCallback() // both are safe here: the port never opened
		in.Destroy()
		return errNoPort
	}
	return nil
}

func (d *driver) listenTo(input *wire.Parser) {
	d.receiving.Lock()
	defer d.receiving.Unlock()
	d.input = input
}

func (d *driver) receive(from *wire.Parser, bytes []byte) {
	d.receiving.Lock()
	defer d.receiving.Unlock()
	if from == d.input {
		now := time.Since(d.options.Origin)
		from.Feed(bytes, func(m music.Message) { d.options.Receive(music.Event{At: now, Message: m}) })
	}
}

func (d *driver) openOutput(attach func(rtmidi.MIDI) error) error {
	d.playTo(nil) // Windows opens a device only once
	out, err := rtmidi.NewMIDIOut(rtmidi.APIUnspecified, d.options.Name)
	if err != nil {
		return errNoSystem
	}
	if attach(out) != nil {
		out.Destroy()
		return errNoPort
	}
	d.playTo(out)
	return nil
}

func (d *driver) playTo(output rtmidi.MIDIOut) {
	d.sending.Lock()
	defer d.sending.Unlock()
	if d.output != nil {
		d.output.Destroy()
	}
	d.output = output
}

func (d *driver) write(m music.Message) {
	d.sending.Lock()
	defer d.sending.Unlock()
	if d.output != nil {
		d.bytes = m.AppendTo(d.bytes[:0])
		_ = d.output.SendMessage(d.bytes) // fails once the peer has gone, which Connected finds out
	}
}
