//go:build linux

package main

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/jack"
	"continuo/ports/rig"
)

// keyboardAndSynth plays into the daemon and listens to it, once the daemon has noticed.
func keyboardAndSynth(t *testing.T, d *runningDaemon) *rig.Tap {
	t.Helper()
	tap := rig.OpenTap(t, jack.Open, ports.Options{Name: "tap", In: "continuo:out", Out: "continuo:in"})
	d.Await(`MIDI output "tap:in" is connected`)
	return tap
}

func awaitSilence(t *testing.T, tap *rig.Tap) {
	t.Helper()
	rig.Eventually(t, "every note to end", func() bool { return ledgerOf(tap.Events()).stuck() == 0 })
}

func TestE2EJACKAnswersReharmonisesAndReleases(t *testing.T) {
	rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--set", "bars=1")
	d.awaitDoctor(`nothing listens to the output "continuo:out"`)
	tap := keyboardAndSynth(t, d)

	perform(tap, cadence(400*time.Millisecond))
	rig.Eventually(t, "an answer", func() bool { return ledgerOf(tap.Events()).strikes[1] > 0 })
	if awaitSilence(t, tap); ledgerOf(tap.Events()).strikes[0] > 0 {
		t.Error("the player's own notes came back, though the DAW already plays them")
	}

	peer := d.dial()
	peer.send("preset", "noir")
	peer.send("get/mode")
	peer.await("reharmonise")
	before := len(tap.Events())
	tap.Play(music.Control(0, music.ControlSustain, 127), music.NoteOn(0, 48, 80), music.NoteOn(0, 64, 80), music.NoteOn(0, 67, 80), music.NoteOn(0, 72, 80))
	rig.Eventually(t, "a note that C major does not have", func() bool {
		return slices.ContainsFunc(tap.Events()[before:], func(e music.Event) bool { return e.StartsNote() && !music.ClassesOf(0, 4, 7).Has(e.Pitch().Class()) })
	})
	if ledgerOf(tap.Events()).stuck() == 0 || !d.Stop() {
		t.Errorf("nothing sounded, or the exit failed:\n%s", d.Output())
	}
	awaitSilence(t, tap)
}

func TestE2EJACKClockIsFollowedAndFrameOffsetsAreKept(t *testing.T) {
	server := rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--set", "thru=on", "--set", "mode=suggest")
	server.Client("jack_midi_clock:mclk_out", "jack_midi_clock", "-b", "100", "-B")
	server.Connect("jack_midi_clock:mclk_out", "continuo:in")
	rig.Run(t, "sh", "-c", "echo play | jack_transport")
	d.awaitDoctor("MIDI clock, ")
	d.awaitDoctor("bar 2")
	rig.Run(t, "sh", "-c", "echo stop | jack_transport")
	d.awaitDoctor("MIDI clock, stopped")

	// The loop is a whole number of periods long, so each note always has the same offset.
	monitor := server.Client("midi-monitor:input", "jack_midi_dump")
	server.Client("seq:out", "jack_midiseq", "seq", "10240", "37", "60", "1000", "2748", "62", "1000")
	server.Connect("continuo:out", "midi-monitor:input")
	server.Connect("seq:out", "continuo:in")
	rig.Eventually(t, "notes at their own offsets", func() bool {
		return strings.Count(monitor.Output(), " 37: 90 3c") >= 3 && strings.Count(monitor.Output(), "188: 90 3e") >= 3
	})
}

func TestE2EJACKFeedbackIsBroken(t *testing.T) {
	rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--preset", "lounge")
	tap := keyboardAndSynth(t, d)
	var track atomic.Pointer[ports.Port] // of a DAW: it takes all inputs, and sends on channel 3
	port, err := jack.Open(ports.Options{Name: "daw", In: "continuo:out", Out: "continuo:in", Receive: func(e music.Event) {
		if e.Status = e.Kind() | 2; track.Load() != nil {
			(*track.Load()).Send(e)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer port.Close()
	track.Store(&port)
	perform(tap, cadence(300*time.Millisecond))
	d.Await("not to all inputs")
	d.awaitDoctor("coming back into its input")
	if awaitSilence(t, tap); len(tap.Events()) > 1000 {
		t.Errorf("%d messages for four chords", len(tap.Events()))
	}
}

func TestE2EJACKNotesAreSilencedAfterKill9(t *testing.T) {
	rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--set", "thru=on")
	tap, peer := keyboardAndSynth(t, d), d.dial()
	peer.send("subscribe")
	peer.send("get/thru")
	peer.await("on")
	tap.Play(music.NoteOn(4, 61, 90), music.Control(4, music.ControlSustain, 127))
	peer.await("/continuo/out/midi")
	peer.send("save") // which waits for the journal too
	peer.await("/continuo/saved")
	rig.Eventually(t, "the note and the pedal", func() bool { return ledgerOf(tap.Events()).stuck() == 2 })
	d.Kill()
	tap.AwaitNotice(ports.InputLost, "continuo:out")

	startDaemonIn(t, d.home, "--midi", "jack").Await("its notes have been silenced")
	awaitSilence(t, tap)
}
