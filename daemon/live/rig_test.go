package live

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"continuo/configs"
	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/memory"
	"continuo/ports/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// stage is a session on a memory port.
type stage struct {
	*Session
	t    *testing.T
	midi *memory.Port

	mu      sync.Mutex
	notices []string
}

func newStage(t *testing.T, o Options, assignments ...string) *stage {
	t.Helper()
	s := &stage{t: t}
	o.Open = func(o ports.Options) (ports.Port, error) {
		s.midi = memory.Open(o)
		return s.midi, nil
	}
	o.Notice = func(text string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.notices = append(s.notices, text)
	}
	o.Flags = func(configs.Presets) (*configs.Change, error) {
		change := &configs.Change{}
		for _, assignment := range assignments {
			s.must(change.Assign(assignment))
		}
		return change, nil
	}
	var err error
	s.Session, err = Start(o)
	s.must(err)
	t.Cleanup(func() { s.must(s.Close()) })
	return s
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// status comes after everything that has been played.
func (s *stage) status() Status {
	s.t.Helper()
	status, err := s.Status()
	s.must(err)
	return status
}

// awaitNotice waits for a notice that holds the text, and forgets it and those before it.
func (s *stage) awaitNotice(text string) {
	s.t.Helper()
	rig.Eventually(s.t, "a notice with "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.IndexFunc(s.notices, func(notice string) bool { return strings.Contains(notice, text) })
		s.notices = s.notices[i+1:]
		return i >= 0
	})
}

func (s *stage) write(path, text string) {
	s.t.Helper()
	s.must(os.WriteFile(path, []byte(text), 0o600))
}

// tally counts the strikes in a stream, and the notes that it leaves on.
func tally(events []music.Event) (strikes, left int) {
	var on [music.Channels]music.Keys
	for _, e := range events {
		if e.StartsNote() {
			strikes++
			on[e.Channel()] = on[e.Channel()].With(e.Pitch())
		} else if e.EndsNote() {
			on[e.Channel()] = on[e.Channel()].Without(e.Pitch())
		}
	}
	for _, keys := range on {
		left += keys.Count()
	}
	return strikes, left
}

func eventsOf(updates []Update, kind UpdateKind) (events []music.Event) {
	for _, u := range updates {
		if u.Kind == kind {
			events = append(events, u.Event)
		}
	}
	return events
}
