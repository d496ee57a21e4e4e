//go:build linux && (amd64 || arm64)

package jack

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ebitengine/purego"
	"go.uber.org/goleak"

	"continuo/model/music"
	"continuo/model/testkit"
	"continuo/ports"
	"continuo/ports/rig"
)

// openEcho opens a port that sends back what it gets, with the same times.
func openEcho(t *testing.T, o ports.Options) *port {
	var self atomic.Pointer[port]
	o.Receive = func(e music.Event) {
		if p := self.Load(); p != nil {
			p.Send(e)
		}
	}
	opened, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	self.Store(opened.(*port))
	return self.Load()
}

func TestTheGateEntersGoOnlyWhenThereIsWork(t *testing.T) {
	var events, entered uint32
	var cleared []uintptr
	g := &gate{
		inPort: 1000, outPort: 2000,
		portBuffer:  purego.NewCallback(func(port uintptr, frames uint32) uintptr { return port + uintptr(frames) }),
		clearBuffer: purego.NewCallback(func(buffer uintptr) { cleared = append(cleared, buffer) }),
		eventCount:  purego.NewCallback(func(uintptr) uint32 { return events }),
	}
	g.callback.Store(purego.NewCallback(func(frames uint32) { entered += frames * uint32(g.busy.Load()) }))
	var pass func(uint32, *gate) int32
	purego.RegisterFunc(&pass, passGate)
	status := pass(1, g)
	events = 3
	status |= pass(2, g)
	events = 0
	g.wanted.Store(1)
	status |= pass(4, g)
	g.shut()
	status |= pass(8, g)
	if status != 0 || entered != 2+4 || !slices.Equal(cleared, []uintptr{2001, 2002, 2004}) || g.inBuffer != 1004 || g.outBuffer != 2004 {
		t.Errorf("status %d, entered for %d frames, cleared %v, buffers %d and %d", status, entered, cleared, g.inBuffer, g.outBuffer)
	}
}

func TestAnEchoKeepsItsFrameOffset(t *testing.T) {
	testkit.Peers(t, "jack_midi_latency_test")
	rig.StartJACK(t)
	openEcho(t, ports.Options{})
	report := rig.Run(t, "jack_midi_latency_test", "-m", "3", "-s", "100", "continuo:in", "continuo:out")
	// One period is ours, and JACK adds one to any loop.
	for _, want := range []string{`Lowest latency: .*\(512 frames\)`, `Highest latency: .*\(512 frames\)`, `Messages received: 100\b`} {
		if !regexp.MustCompile(want).MatchString(report) {
			t.Errorf("no %s in\n%s", want, report)
		}
	}
}

func TestInputIsStampedByFrame(t *testing.T) {
	server := rig.StartJACK(t)
	server.Client("seq:out", "jack_midiseq", "seq", "4800", "0", "60", "48")
	tap := rig.OpenTap(t, Open, ports.Options{Name: "Second", In: "SEQ"})
	if info := tap.Info(); info != (ports.Info{System: "jack", In: "seq:out", Out: "second:out", InConnected: true}) {
		t.Errorf("%+v", info)
	}
	rig.Eventually(t, "notes", func() bool { return len(tap.Events()) > 16 })
	var lengths []time.Duration
	for events := tap.Events(); len(events) > 1; events = events[1:] {
		if events[0].StartsNote() {
			lengths = append(lengths, events[1].At-events[0].At)
		}
	}
	slices.Sort(lengths)
	if median := lengths[len(lengths)/2]; math.Abs(median.Seconds()-0.001) > 0.0001 {
		t.Errorf("notes of 48 frames last %v", lengths)
	}
}

func TestEverythingQueuedLeavesInOrderBeforeCloseReturns(t *testing.T) {
	leaks := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, leaks) })
	server := rig.StartJACK(t)
	listener := rig.OpenTap(t, Open, ports.Options{Name: "listener"})
	dump := server.Client("midi-monitor:input", "jack_midi_dump")
	player := rig.OpenTap(t, Open, ports.Options{Out: "listener"})
	server.Connect("continuo:out", "midi-monitor:input")
	player.Play(music.NoteOn(2, 60, 100))
	dump.Await("92 3c 64")
	listener.Expect(music.NoteOn(2, 60, 100))
	dump.Stop()
	player.AwaitNotice(ports.OutputLost, "")

	messages := slices.Concat(rig.EveryKind(20000), rig.AllNotesOff(), rig.AllNotesOff()) // more than one period holds
	player.Play(rig.EveryKind(40000)[10], music.NoteOn(0, 200, 1))                        // neither can be sent
	player.Play(messages...)
	player.Send(music.Event{At: time.Hour, Message: music.NoteOff(0, 60)})
	if err := errors.Join(player.Close(), player.Close()); err != nil || player.Send(music.Event{Message: music.NoteOff(0, 1)}) {
		t.Errorf("closing gave %v, or left Send working", err)
	}
	listener.Expect(append(messages, music.NoteOff(0, 60))...)
	listener.AwaitNotice(ports.InputLost, "")
}

func TestANamedPeerThatReturnsIsReconnected(t *testing.T) {
	server := rig.StartJACK(t)
	sequence := func() *rig.Process { return server.Client("seq:out", "jack_midiseq", "seq", "4800", "0", "60", "100") }
	first := sequence()
	if _, err := Open(ports.Options{In: "piano"}); err == nil || !strings.Contains(err.Error(), `choose from "seq:out"`) {
		t.Errorf("got %v", err)
	}
	if listing, err := List(); err != nil || !slices.Equal(listing.Inputs, []ports.Peer{{Name: "seq:out"}}) {
		t.Errorf("listed %+v, %v", listing, err)
	}
	tap := rig.OpenTap(t, Open, ports.Options{In: "seq"})
	first.Stop()
	tap.AwaitNotice(ports.InputLost, "seq:out")
	heard := len(tap.Events())
	sequence()
	tap.AwaitNotice(ports.InputBack, "seq:out")
	rig.Eventually(t, "more notes", func() bool { return len(tap.Events()) > heard })
}

func TestThePortOutlivesItsServer(t *testing.T) {
	server := rig.StartJACK(t)
	listener := rig.OpenTap(t, Open, ports.Options{Name: "listener"})
	player := rig.OpenTap(t, Open, ports.Options{Out: "listener"})
	for _, end := range []func(){func() { server.Kill() }, func() { server.Stop() }} {
		end()
		player.AwaitNotice(ports.OutputLost, "server has stopped")
		listener.AwaitNotice(ports.InputLost, "server has stopped")
		if player.Info().OutConnected {
			t.Error("still connected")
		}
		player.Play(music.NoteOn(0, 1, 1)) // stale by the time the server is back
		server.Restart()
		player.AwaitNotice(ports.OutputBack, "listener:in")
		player.Play(music.NoteOn(0, 60, 1))
		listener.Expect(music.NoteOn(0, 60, 1))
	}
}

func TestTheProcessThreadDoesNotAllocate(t *testing.T) {
	server := rig.StartJACK(t)
	server.Client("seq:out", "jack_midiseq", "seq", "128", "0", "60", "64")
	p := openEcho(t, ports.Options{In: "seq"})
	rig.Eventually(t, "the first cycles", func() bool { return p.cycles.Load() > 10 })
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before, start := callbackAllocations(), p.cycles.Load()
	rig.Eventually(t, "more cycles", func() bool { return p.cycles.Load() > start+200 })
	// purego refills a pool after each collection, and the race detector empties pools at random.
	if count := callbackAllocations() - before; count > 20 && !testkit.Racing() {
		t.Errorf("%d allocations in 200 cycles", count)
	}
}

// callbackAllocations counts the profiled allocations made under a C callback.
func callbackAllocations() (count int64) {
	runtime.GC()
	records := make([]runtime.MemProfileRecord, 1<<13)
	n, _ := runtime.MemProfile(records, true)
	for _, record := range records[:n] {
		if slices.ContainsFunc(record.Stack(), func(pc uintptr) bool { return strings.Contains(runtime.FuncForPC(pc).Name(), "cgocallback") }) {
			count += record.AllocObjects
		}
	}
	return count
}

func TestWithNoServerOpenFailsQuietly(t *testing.T) {
	const absent = "continuo-test-absent"
	if os.Getenv("JACK_DEFAULT_SERVER") == absent {
		if _, err := Open(ports.Options{}); !errors.Is(err, ports.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
		return
	}
	testkit.Peers(t, "jackd")
	t.Setenv("JACK_DEFAULT_SERVER", absent)
	var stderr strings.Builder
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Stderr = &stderr
	if stdout, err := child.Output(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v\n%s%s", err, stdout, &stderr)
	}
}
