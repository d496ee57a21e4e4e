package live

import (
	"slices"
	"sync"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/model/music"
)

// UpdateKind says which fields of an Update are set.
type UpdateKind uint8

const (
	// Incoming is a channel message of the player's, from any front end: Event.
	Incoming UpdateKind = iota
	// Played is a channel message that the output port was sent: Event and Source.
	Played
	// Reported is something that the engine noticed: Report.
	Reported
	// SettingChanged is a Setting that has a new value, whoever changed it.
	SettingChanged
	// Notice is Text for people. Names from outside are quoted in it, but it is not HTML.
	Notice
	// ControlsChanged means that Presets, or Status's Preset, Learning or Bindings, may have changed.
	ControlsChanged
	// ModelChanged means that Model has changed.
	ModelChanged
	// Missed means that updates were dropped, so Status should be read afresh.
	// The release of a note whose strike was delivered is never dropped.
	Missed

	// The rest go from the loop to the pump, and no further.
	settingsChanged
	rebound
	rewired
	silenced
	saveWanted
)

// Update is something that happened in a Session.
type Update struct {
	Kind    UpdateKind
	Source  engine.Source
	Event   music.Event
	Report  engine.Report
	Setting *configs.Setting
	Text    string
}

// backlog is how many updates a subscriber may fall behind by.
const backlog = 4096

// Subscription is a queue of updates for one reader, who can be as slow as it likes.
type Subscription struct {
	hub   *hub
	ready signal

	// Under the hub's lock.
	queue  []Update
	open   [Played + 1][music.Channels]music.Keys // strikes queued and not yet released
	missed bool
}

// Subscribe starts a queue of everything that happens from now on.
func (s *Session) Subscribe() *Subscription {
	sub := &Subscription{hub: &s.hub, ready: newSignal()}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.hub.closed {
		close(sub.ready)
	} else {
		s.hub.subscribers = append(s.hub.subscribers, sub)
	}
	return sub
}

// Ready delivers when there is something to Take. It is closed by Cancel, and
// by the session's Close once the last releases can be taken.
func (sub *Subscription) Ready() <-chan struct{} { return sub.ready }

// Take returns the updates that are waiting, in order. It takes over spare, which may be the last result or nil.
func (sub *Subscription) Take(spare []Update) []Update {
	sub.hub.mu.Lock()
	defer sub.hub.mu.Unlock()
	taken := sub.queue
	if sub.missed {
		taken = append(taken, Update{Kind: Missed})
	}
	sub.queue, sub.missed = spare[:0], false
	return taken
}

// Cancel ends the subscription. Cancelling twice is harmless.
func (sub *Subscription) Cancel() {
	sub.hub.mu.Lock()
	defer sub.hub.mu.Unlock()
	if i := slices.Index(sub.hub.subscribers, sub); i >= 0 {
		sub.hub.subscribers = slices.Delete(sub.hub.subscribers, i, i+1)
		close(sub.ready)
	}
}

func (sub *Subscription) add(u *Update) {
	full := len(sub.queue) >= backlog
	if m := u.Event.Message; u.Kind <= Played {
		switch open := &sub.open[u.Kind][m.Channel()]; {
		case m.StartsNote() && !full:
			*open = open.With(m.Pitch())
		case m.EndsNote() && open.Has(m.Pitch()):
			*open, full = open.Without(m.Pitch()), false
		}
	}
	if full {
		sub.missed = true
	} else {
		sub.queue = append(sub.queue, *u)
	}
	sub.ready.raise()
}

// hub hands updates to subscribers. The loop never takes its lock.
type hub struct {
	mu          sync.Mutex
	subscribers []*Subscription
	closed      bool
	notice      func(string)
}

func (h *hub) send(u Update) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if u.Kind == Notice && h.notice != nil {
		h.notice(u.Text)
	}
	for _, sub := range h.subscribers {
		sub.add(&u)
	}
}

func (h *hub) say(text string) { h.send(Update{Kind: Notice, Text: text}) }

// lostTrack releases every open note, since its own release may be among what the loop could not publish.
func (h *hub) lostTrack(release Update) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, sub := range h.subscribers {
		for kind, channels := range sub.open {
			for channel, keys := range channels {
				for pitch := range keys.All() {
					release.Kind, release.Event.Message = UpdateKind(kind), music.NoteOff(music.Channel(channel), pitch)
					sub.add(&release)
				}
			}
		}
		sub.missed = true
		sub.ready.raise()
	}
}

func (h *hub) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, sub := range h.subscribers {
		sub.ready.raise()
		close(sub.ready)
	}
	h.subscribers, h.closed = nil, true
}
