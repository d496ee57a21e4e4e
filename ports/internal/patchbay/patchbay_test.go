package patchbay

import (
	"slices"
	"strings"
	"testing"

	"continuo/ports"
)

var (
	keyboard = ports.Peer{Name: "KeyLab:MIDI", Address: "20:0", Hardware: true}
	faders   = ports.Peer{Name: "KeyLab:MIDI DAW", Address: "20:1", Hardware: true}
	daw      = ports.Peer{Name: "Ardour (41):out"}
)

func TestChoose(t *testing.T) {
	for text, want := range map[string]string{
		"ardour": "Ardour (41):out", "keylab:midi": "KeyLab:MIDI", "DAW": "KeyLab:MIDI DAW", "20:1": "KeyLab:MIDI DAW",
		"keylab": `"keylab" fits more than one MIDI input: choose from "KeyLab:MIDI", "KeyLab:MIDI DAW"`,
		"a\x1b":  `no MIDI input is called "a\x1b": choose from "KeyLab:MIDI", "KeyLab:MIDI DAW", "Ardour (41):out"`,
	} {
		peer, err := Choose(In, text, []ports.Peer{keyboard, faders, daw})
		got := peer.Name
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
	if twin, err := Choose(In, "#2", NumberTwins([]ports.Peer{daw, keyboard, keyboard})); err != nil || twin.Name != "KeyLab:MIDI #2" {
		t.Errorf("got %+v, %v", twin, err)
	}
}

func TestFeedsBack(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"IAC Driver Bus 1", "IAC Driver Bus 1"}: true, {"IAC Driver Bus 1", "IAC Driver Bus 2"}: false,
		{"Piano", "Piano"}: false, {"", ""}: false,
		{"Loopback (A)", "Loopback (B)"}: true, {"Loopback (A)", "Loopback (A)"}: false,
	} {
		if feedsBack(pair[0], pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

// desk is a Graph with only sources, and the Bay on it.
type desk struct {
	t                  *testing.T
	bay                *Bay
	present, connected []ports.Peer
	notices            []string
}

func (d *desk) Own(side Side) string { return side.String() }
func (d *desk) Peers(side Side) []ports.Peer {
	return slices.Clone([2][]ports.Peer{In: d.present}[side])
}
func (d *desk) Connected(side Side) []ports.Peer {
	return slices.Clone([2][]ports.Peer{In: d.connected}[side])
}

func (d *desk) Connect(_ Side, peer ports.Peer) error {
	d.connected = append(d.connected, peer)
	return nil
}

func newDesk(t *testing.T, in string, present ...ports.Peer) *desk {
	d := &desk{t: t, present: present}
	var err error
	d.bay, err = New("test", ports.Options{In: in, Notify: func(n ports.Notice) { d.notices = append(d.notices, n.Kind.String()) }}, d)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// with leaves only these peers in the graph.
func (d *desk) with(present ...ports.Peer) *desk {
	d.present = present
	d.connected = slices.DeleteFunc(d.connected, func(p ports.Peer) bool { return !slices.Contains(present, p) })
	return d
}

func (d *desk) expect(notices string, connected ...ports.Peer) {
	d.t.Helper()
	d.bay.Refresh(d)
	if got := strings.Join(d.notices, ", "); got != notices || !slices.Equal(d.connected, connected) || d.bay.Info().InConnected != (len(connected) > 0) {
		d.t.Errorf("notices %q, connected to %v, %+v", got, d.connected, d.bay.Info())
	}
	d.notices = nil
}

func TestANamedDeviceReturnsAndItsOtherPortIsNoStandIn(t *testing.T) {
	d := newDesk(t, "keylab:midi", keyboard, faders)
	d.expect("", keyboard)
	d.with(faders).expect("input lost")
	if info := d.bay.Info(); !info.Hardware || info.In != keyboard.Name {
		t.Errorf("%+v", info)
	}
	moved := ports.Peer{Name: keyboard.Name, Address: "24:0", Hardware: true}
	d.with(faders, moved).expect("input back", moved)
}

func TestANamedProgramReturnsWithAnotherProcessID(t *testing.T) {
	d, again := newDesk(t, "ardour", daw), ports.Peer{Name: "Ardour (97):out"}
	d.with(again).expect("input lost, input back", again)
}

func TestAVirtualPortWinsBackOnlyUnpluggedDevices(t *testing.T) {
	d := newDesk(t, "", keyboard, faders, daw)
	d.connected = []ports.Peer{keyboard, faders, daw}
	d.expect("input back, input back, input back", keyboard, faders, daw)
	if d.bay.Info().Hardware {
		t.Error("a DAW plays into it")
	}
	d.connected = []ports.Peer{keyboard, daw} // the user's own choice
	d.expect("input lost", keyboard, daw)
	d.with().expect("input lost, input lost")
	d.with(keyboard, faders, daw).expect("input back", keyboard)
}

func TestABreakTooBriefToSeeIsStillReported(t *testing.T) {
	d := newDesk(t, "ardour", daw)
	d.bay.Dropped(In)
	d.expect("input lost, input back", daw)
	d.expect("", daw)
}
