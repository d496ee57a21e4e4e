package system

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"continuo/model/music"
	"continuo/ports"
)

// withoutMIDI keeps the test away from the machine's own MIDI system.
func withoutMIDI(t *testing.T) {
	for name, b := range map[string]*backEnd{"ALSA": &onALSA, "JACK": &onJACK, "RtMidi": &onRtMidi} {
		original, err := *b, fmt.Errorf("%s is %w", name, ports.ErrUnavailable)
		t.Cleanup(func() { *b = original })
		b.open = func(ports.Options) (ports.Port, error) { return nil, err }
		b.list = func() (ports.Listing, error) { return ports.Listing{}, err }
	}
}

func TestWithNoSystemThePortDoesNothingAndSaysWhy(t *testing.T) {
	withoutMIDI(t)
	for system, why := range map[string]string{"auto": "is not available", "None": "turned off"} {
		port, err := Open(system, ports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if info := port.Info(); info.System != "none" || !strings.Contains(info.Why, why) || !port.Send(music.Event{}) || port.Close() != nil {
			t.Errorf("%s: %+v", system, info)
		}
		listing, err := List(system)
		if text, _ := json.Marshal(listing); err != nil || !strings.Contains(string(text), `"inputs":[],"outputs":[],"why"`) {
			t.Errorf("%s: %s, %v", system, text, err)
		}
	}
}

func TestWhatWasAskedForByNameMustExist(t *testing.T) {
	withoutMIDI(t)
	for system, cause := range map[string]string{"jack": "JACK is not available", "auto": "by name", "coremidi": Choices} {
		if _, err := Open(system, ports.Options{In: "piano"}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", system, err)
		}
	}
}
