// Package ports is the contract between the daemon and a live MIDI system. The
// packages under it fulfil it, and ports/system chooses among them.
package ports

import (
	"errors"
	"time"

	"continuo/model/music"
)

// ErrUnavailable marks an error that means there is no such MIDI system to use,
// rather than that the options are wrong.
var ErrUnavailable = errors.New("not available")

// Options says what to open and where its input goes.
type Options struct {
	// Name is "Continuo" if empty. Virtual ports are "<Name> In" and "<Name> Out";
	// the JACK client is Name in lower case, with the ports "in" and "out".
	Name string
	// In and Out name existing ports to use instead of virtual ones, by any part
	// of the name that fits only one port, in any letter case.
	In, Out string
	// Origin is where Event.At counts from; if zero, the moment of opening.
	Origin time.Time
	// Receive gets each incoming message, from one goroutine at a time, from the
	// moment of opening until Close returns. It must not block. Under JACK, At
	// may lie up to one period in the future.
	Receive func(music.Event)
	// Notify gets changes of connection. It may run while Receive does, but not
	// while another call of Notify does. It must not block.
	Notify func(Notice)
}

// WithDefaults fills in what o leaves out.
func (o Options) WithDefaults() Options {
	if o.Name == "" {
		o.Name = "Continuo"
	}
	if o.Origin.IsZero() {
		o.Origin = time.Now()
	}
	if o.Receive == nil {
		o.Receive = func(music.Event) {}
	}
	if o.Notify == nil {
		o.Notify = func(Notice) {}
	}
	return o
}

// Port is a MIDI input and output.
type Port interface {
	// Send queues an event, or returns false if the queue is full or the port is
	// closed. Events leave in the order sent, so send each one only Lead before
	// its time. Only one goroutine may call it. It never blocks, locks or allocates.
	Send(music.Event) bool
	// Lead is how long before its At the port likes to get an event.
	Lead() time.Duration
	// Info may be called from any goroutine, and does no I/O.
	Info() Info
	// Close delivers everything queued, then stops. Closing twice is harmless.
	Close() error
}

// Info describes a Port as it is now.
type Info struct {
	System       string `json:"system"` // alsa, jack, rtmidi, memory or none
	In           string `json:"in"`
	Out          string `json:"out"`
	InConnected  bool   `json:"in_connected"` // true also where the system cannot tell
	OutConnected bool   `json:"out_connected"`
	Hardware     bool   `json:"hardware"`      // the input comes from a device, not from a program or a loopback port
	Why          string `json:"why,omitempty"` // why there is no MIDI, if there is none
}

// Peer is a port of a device or of another program.
type Peer struct {
	Name     string `json:"name"`
	Address  string `json:"address,omitempty"` // ALSA's CLIENT:PORT, which also serves as a name
	Hardware bool   `json:"hardware"`
}

// Listing is what a MIDI system has to offer.
type Listing struct {
	System  string `json:"system"`
	Inputs  []Peer `json:"inputs"`        // choices for Options.In
	Outputs []Peer `json:"outputs"`       // choices for Options.Out
	Why     string `json:"why,omitempty"` // why there is no MIDI, if there is none
}

// Notice is a change of connection.
type Notice struct {
	Kind NoticeKind
	Text string // for people; names in it are quoted
}

// NoticeKind says what a Notice means for sounding notes.
type NoticeKind uint8

const (
	// InputLost means that a source vanished or input overran: note-offs may be missing.
	InputLost NoticeKind = iota
	// InputBack means that a source was connected, for the first time or again.
	InputBack
	// OutputLost means that a destination vanished.
	OutputLost
	// OutputBack means that a destination was connected, for the first time or
	// again. It may have missed note-offs.
	OutputBack
)

func (k NoticeKind) String() string {
	return [...]string{"input lost", "input back", "output lost", "output back"}[k]
}

// Delayer is a Port whose messages leave a known time after their At.
type Delayer interface {
	// Delay may be called from any goroutine, and does no I/O.
	Delay() time.Duration
}
