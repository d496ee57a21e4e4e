package system

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/midifile"
	"continuo/ports/rig"
)

type opener = func(ports.Options) (ports.Port, error)

func on(system string) opener {
	return func(o ports.Options) (ports.Port, error) { return Open(system, o) }
}

// TestOnARealSequencer holds ALSA, and RtMidi if built with -tags rtmidi, to the
// same scenes. RtMidi inputs outlast their tests, so each scene has its own name.
func TestOnARealSequencer(t *testing.T) {
	if !rig.InGuest(t) {
		return
	}
	for _, system := range []string{"alsa", "rtmidi"} {
		if _, err := List(system); system == "rtmidi" && errors.Is(err, ports.ErrUnavailable) {
			continue
		}
		t.Run(system+" hears aplaymidi", func(t *testing.T) { hearsAplaymidi(t, on(system), system+"1") })
		t.Run(system+" plays to aseqdump", func(t *testing.T) { playsToAseqdump(t, on(system), system+"2") })
		t.Run(system+" passes every kind", func(t *testing.T) { passesEveryKind(t, on(system), system+"3") })
		t.Run(system+" reconnects", func(t *testing.T) { reconnects(t, on(system), system+"4") })
		t.Run(system+" closes under traffic", func(t *testing.T) { closesUnderTraffic(t, on(system), system+"5") })
		t.Run(system+" refuses bad names", func(t *testing.T) { refusesBadNames(t, system) })
	}
	t.Run("bursts", burstsReachASmallQueue)
	t.Run("overrun", anOverrunIsReported)
	t.Run("virtual ports", virtualPortsReportTheirPeers)
}

// address finds a port for ALSA's own tools.
func address(t *testing.T, name string) string {
	listing, err := List("auto")
	peers := slices.Concat(listing.Inputs, listing.Outputs)
	found := slices.IndexFunc(peers, func(p ports.Peer) bool { return strings.HasSuffix(p.Name, ":"+name) })
	if err != nil || found < 0 {
		t.Fatalf("no %q in %+v: %v", name, listing, err)
	}
	return peers[found].Address
}

func fileOf(t *testing.T, messages ...music.Message) string {
	var part midifile.Part
	for i, m := range messages {
		part.Events = append(part.Events, music.Event{At: time.Duration(i) * time.Millisecond, Message: m})
	}
	path := filepath.Join(t.TempDir(), "in.mid")
	if err := midifile.New(120, music.CommonTime, part).WriteFile(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func hearsAplaymidi(t *testing.T, open opener, name string) {
	tap, messages := rig.OpenTap(t, open, ports.Options{Name: name}), rig.EveryKind(1500)[:11]
	rig.Run(t, "aplaymidi", "-d", "0", "-p", address(t, name+" In"), fileOf(t, messages...))
	tap.Expect(messages...)
}

func dump(t *testing.T, arguments ...string) *rig.Process {
	p := rig.Start(t, "aseqdump", arguments...)
	rig.Eventually(t, "aseqdump", func() bool { return strings.Contains(rig.Run(t, "aconnect", "-l"), "aseqdump") })
	return p
}

func playsToAseqdump(t *testing.T, open opener, name string) {
	listener := dump(t)
	tap := rig.OpenTap(t, open, ports.Options{Name: name, Out: "ASEQ"})
	tap.Play(rig.EveryKind(2)...)
	if err := errors.Join(tap.Close(), tap.Close()); err != nil {
		t.Error(err)
	}
	listener.Await("Reset")
	got := strings.Join(strings.Fields(listener.Output()), " ")
	for _, want := range []string{
		"Note on 0, note 60, velocity 100", "Note off 3, note 60, velocity 33", "aftertouch 1, note 61, value 5",
		"2, controller 64, value 127", "3, program 19", "aftertouch 4, value 77", "5, value -8192", "5, value 1 ", "5, value 8191",
		"F0 7D 7D F7", "Song position pointer value 261", "Song select value 3", "Clock", "Start", "Continue", "Stop",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func passesEveryKind(t *testing.T, open opener, name string) {
	tap := rig.OpenTap(t, open, ports.Options{Name: name})
	peer := rig.OpenTap(t, on("alsa"), ports.Options{Name: "peer", In: name + " out", Out: name + " in"})
	messages := rig.EveryKind(5000)
	peer.Play(messages...)
	tap.Expect(messages...)
	tap.Play(messages...)
	peer.Expect(messages...)
}

func reconnects(t *testing.T, open opener, name string) {
	keys := rig.OpenTap(t, on("alsa"), ports.Options{Name: "Keys"})
	tap := rig.OpenTap(t, open, ports.Options{Name: name, In: "keys", Out: "keys"})
	keys.Close()
	tap.AwaitNotice(ports.InputLost, "Keys Out")
	tap.AwaitNotice(ports.OutputLost, "Keys In")
	if info := tap.Info(); info.InConnected || info.OutConnected || info.In != "Keys:Keys Out" {
		t.Errorf("%+v", info)
	}
	rig.OpenTap(t, on("alsa"), ports.Options{Name: "Squatter"}) // takes the old client number
	keys = rig.OpenTap(t, on("alsa"), ports.Options{Name: "Keys"})
	tap.AwaitNotice(ports.InputBack, "Keys Out")
	tap.AwaitNotice(ports.OutputBack, "Keys In")
	keys.Play(music.NoteOn(0, 60, 1))
	tap.Expect(music.NoteOn(0, 60, 1))
	tap.Play(music.NoteOn(0, 62, 1))
	keys.Expect(music.NoteOn(0, 62, 1))
}

func closesUnderTraffic(t *testing.T, open opener, name string) {
	source := rig.OpenTap(t, on("alsa"), ports.Options{Name: "Source"})
	for range 4 {
		tap := rig.OpenTap(t, open, ports.Options{Name: name, In: "source"})
		source.Play(rig.AllNotesOff()[:500]...)
		rig.Eventually(t, "traffic", func() bool { return len(tap.Events()) > 0 })
		tap.Close()
		heard := len(tap.Events())
		if time.Sleep(20 * time.Millisecond); len(tap.Events()) > heard {
			t.Error("input arrived after Close")
		}
	}
}

func refusesBadNames(t *testing.T, system string) {
	rig.OpenTap(t, on("alsa"), ports.Options{Name: "Port Two"})
	for cause, o := range map[string]ports.Options{
		`choose from "Midi Through:Midi Through Port-0"`: {In: "piano"},
		"more than one": {Out: "port"},
		"straight back": {In: "through", Out: "14:0"},
	} {
		if _, err := Open(system, o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func burstsReachASmallQueue(t *testing.T) {
	listener := rig.OpenTap(t, on("alsa"), ports.Options{Name: "Listener"})
	player := rig.OpenTap(t, on("alsa"), ports.Options{Out: "listener"})
	messages := rig.EveryKind(70000) // more than the largest queue holds
	player.Play(messages...)
	listener.Expect(messages...)

	small := dump(t)
	player = rig.OpenTap(t, on("alsa"), ports.Options{Out: "aseqdump"})
	player.Play(rig.AllNotesOff()...)
	player.Close()
	small.Await("15, note 127")
	if got := strings.Count(small.Output(), "Note off"); got != len(rig.AllNotesOff()) {
		t.Errorf("aseqdump got %d note-offs", got)
	}
}

func anOverrunIsReported(t *testing.T) {
	stuck := make(chan struct{})
	slow := rig.OpenTap(t, func(o ports.Options) (ports.Port, error) {
		receive := o.Receive
		o.Receive = func(e music.Event) { <-stuck; receive(e) }
		return Open("alsa", o)
	}, ports.Options{Name: "Slow"})
	player := rig.OpenTap(t, on("alsa"), ports.Options{Out: "slow"})
	player.Play(slices.Repeat(rig.AllNotesOff(), 3)...)
	player.Close() // a listener that has stopped reading must not hold it up
	close(stuck)
	slow.AwaitNotice(ports.InputLost, "overran")
	rig.OpenTap(t, on("alsa"), ports.Options{Out: "slow"}).Play(music.NoteOn(0, 60, 1))
	rig.Eventually(t, "input to go on", func() bool {
		return slices.ContainsFunc(slow.Events(), func(e music.Event) bool { return e.StartsNote() })
	})
}

func virtualPortsReportTheirPeers(t *testing.T) {
	tap := rig.OpenTap(t, on("AUTO"), ports.Options{})
	if info := tap.Info(); info != (ports.Info{System: "alsa", In: "Continuo In", Out: "Continuo Out"}) {
		t.Errorf("%+v", info)
	}
	rig.Run(t, "aplaymidi", "-d", "0", "-p", "Continuo:0", fileOf(t, music.NoteOn(0, 60, 1)))
	tap.AwaitNotice(ports.InputLost, "")
	tap.Expect(music.NoteOn(0, 60, 1))
	listener := dump(t, "-p", "Continuo:1")
	tap.AwaitNotice(ports.OutputBack, "aseqdump")
	listener.Kill()
	tap.AwaitNotice(ports.OutputLost, "aseqdump")
}
