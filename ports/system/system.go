// Package system chooses a MIDI system by name, or finds the one this machine has.
package system

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/alsa"
	"continuo/ports/jack"
	"continuo/ports/rtmidi"
)

// Choices lists the names that Open and List take, for help texts.
const Choices = "auto, alsa, jack, rtmidi or none"

const none = "none"

type backEnd struct {
	open func(ports.Options) (ports.Port, error)
	list func() (ports.Listing, error)
}

var (
	onALSA   = backEnd{alsa.Open, alsa.List}
	onJACK   = backEnd{jack.Open, jack.List}
	onRtMidi = backEnd{rtmidi.Open, rtmidi.List}
)

// Open opens ports on the named system. "auto" takes ALSA, or else a running
// JACK server, on Linux, and RtMidi elsewhere. With "none", or with "auto" when
// there is no system and no port was asked for by name, the Port does nothing
// and its Info says why.
func Open(system string, o ports.Options) (ports.Port, error) {
	port, why, err := first(system, func(b backEnd) (ports.Port, error) { return b.open(o) })
	switch {
	case why == "":
		return port, err
	case why != turnedOff && o.In+o.Out != "":
		return nil, errors.New("cannot open a MIDI port by name: " + why)
	}
	return silent{why}, nil
}

// List returns the ports of the system that Open would use.
func List(system string) (ports.Listing, error) {
	listing, why, err := first(system, func(b backEnd) (ports.Listing, error) { return b.list() })
	if why != "" {
		listing = ports.Listing{System: none, Why: why}
	}
	// Empty lists, not null, in JSON.
	listing.Inputs, listing.Outputs = append([]ports.Peer{}, listing.Inputs...), append([]ports.Peer{}, listing.Outputs...)
	return listing, err
}

const turnedOff = "MIDI is turned off"

// first uses the named back end, or the first that is available, or says why there is none.
func first[T any](system string, use func(backEnd) (T, error)) (result T, why string, err error) {
	name := strings.ToLower(strings.TrimSpace(system))
	if named, ok := map[string]backEnd{"alsa": onALSA, "jack": onJACK, "rtmidi": onRtMidi}[name]; ok {
		result, err = use(named)
		return result, "", err
	}
	if name == none {
		return result, turnedOff, nil
	}
	if name != "auto" && name != "" {
		return result, "", fmt.Errorf("%q is not a MIDI system: choose %s", system, Choices)
	}
	candidates := []backEnd{onRtMidi}
	if runtime.GOOS == "linux" {
		candidates = []backEnd{onALSA, onJACK}
	}
	var reasons []string
	for _, candidate := range candidates {
		if result, err = use(candidate); !errors.Is(err, ports.ErrUnavailable) {
			return result, "", err
		}
		reasons = append(reasons, err.Error())
	}
	return result, strings.Join(reasons, "; "), nil
}

// silent takes every event and delivers none.
type silent struct{ why string }

func (silent) Send(music.Event) bool { return true }
func (silent) Lead() time.Duration   { return 0 }
func (s silent) Info() ports.Info    { return ports.Info{System: none, Why: s.why} }
func (silent) Close() error          { return nil }
