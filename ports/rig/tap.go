package rig

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/ports"
)

// Tap is an open port that keeps what it is told. A test plays into the program
// under test with one, and listens to it with one.
type Tap struct {
	ports.Port
	t      testing.TB
	origin time.Time

	mu      sync.Mutex
	events  []music.Event
	notices []ports.Notice
}

// OpenTap opens a port with a back end's Open, until the test ends. It sets the
// options' Origin, Receive and Notify.
func OpenTap(t testing.TB, open func(ports.Options) (ports.Port, error), o ports.Options) *Tap {
	t.Helper()
	tap := &Tap{t: t, origin: time.Now()}
	o.Origin = tap.origin
	o.Receive = func(e music.Event) { tap.locked(func() { tap.events = append(tap.events, e) }) }
	o.Notify = func(n ports.Notice) { tap.locked(func() { tap.notices = append(tap.notices, n) }) }
	var err error
	if tap.Port, err = open(o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := tap.Close(); err != nil {
			t.Error(err)
		}
	})
	return tap
}

func (tap *Tap) locked(do func()) {
	tap.mu.Lock()
	defer tap.mu.Unlock()
	do()
}

// Play sends messages now, waiting whenever the queue is full.
func (tap *Tap) Play(messages ...music.Message) {
	tap.t.Helper()
	for _, m := range messages {
		Eventually(tap.t, "room to send", func() bool { return tap.Send(music.Event{At: time.Since(tap.origin), Message: m}) })
	}
}

// Events returns what has arrived and has not been taken by Expect.
func (tap *Tap) Events() (events []music.Event) {
	tap.locked(func() { events = slices.Clone(tap.events) })
	return events
}

// Expect waits for exactly these messages to be the next to arrive, and takes them.
func (tap *Tap) Expect(messages ...music.Message) {
	tap.t.Helper()
	within(patience, func() bool { return len(tap.Events()) >= len(messages) })
	got := tap.Events()
	for i, want := range messages {
		if i == len(got) {
			tap.t.Fatalf("only %d of %d messages arrived", i, len(messages))
		}
		if got[i].Message != want {
			tap.t.Fatalf("message %d is % .12X, want % .12X", i, got[i].AppendTo(nil), want.AppendTo(nil))
		}
	}
	tap.locked(func() { tap.events = tap.events[len(messages):] })
}

// AwaitNotice waits for a notice of that kind whose text holds part, and takes it.
func (tap *Tap) AwaitNotice(kind ports.NoticeKind, part string) {
	tap.t.Helper()
	var others []ports.Notice
	taken := func() (found bool) {
		tap.locked(func() {
			i := slices.IndexFunc(tap.notices, func(n ports.Notice) bool { return n.Kind == kind && strings.Contains(n.Text, part) })
			if found = i >= 0; found {
				tap.notices = slices.Delete(tap.notices, i, i+1)
			}
			others = slices.Clone(tap.notices)
		})
		return found
	}
	if !within(patience, taken) {
		tap.t.Fatalf("no %q notice with %q, only %v", kind, part, others)
	}
}

// EveryKind returns one message of each kind, with a sysex of that many data bytes.
func EveryKind(sysexBytes int) []music.Message {
	return []music.Message{
		music.NoteOn(0, 60, 100), music.NoteOn(15, 127, 0), {Status: 0x83, Data1: 60, Data2: 33},
		{Status: 0xA1, Data1: 61, Data2: 5}, music.Control(2, 64, 127), {Status: 0xC3, Data1: 19}, {Status: 0xD4, Data1: 77},
		{Status: 0xE5}, {Status: 0xE5, Data1: 1, Data2: 64}, {Status: 0xE5, Data1: 127, Data2: 127},
		{Status: music.StatusSysex, Sysex: strings.Repeat("\x7D", sysexBytes) + "\xF7"},
		{Status: music.StatusTimeCode, Data1: 0x21}, {Status: music.StatusSongPosition, Data1: 5, Data2: 2},
		{Status: music.StatusSongSelect, Data1: 3}, {Status: music.StatusTuneRequest}, {Status: music.StatusClock},
		{Status: music.StatusStart}, {Status: music.StatusContinue}, {Status: music.StatusStop},
		{Status: music.StatusActiveSensing}, {Status: music.StatusReset},
	}
}

// AllNotesOff returns a note-off for every key of every channel: the largest burst a daemon sends.
func AllNotesOff() (messages []music.Message) {
	for i := range music.Channels * 128 {
		messages = append(messages, music.NoteOff(music.Channel(i/128), music.Pitch(i%128)))
	}
	return messages
}
