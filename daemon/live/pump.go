package live

import (
	"fmt"
	"sync"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/leftover"
	"continuo/daemon/take"
	"continuo/model/music"
)

// pump takes updates from the loop, and does with them what the loop may not.
type pump struct {
	session       *Session
	stop, stopped chan struct{}

	mu       sync.Mutex
	settings configs.Settings  // as subscribers know them
	latest   configs.Settings  // kept here because a local would escape to the heap
	journal  *leftover.Journal // may be nil
}

func newPump(s *Session, settings configs.Settings, journal *leftover.Journal) *pump {
	return &pump{session: s, settings: settings, journal: journal, stop: make(chan struct{}), stopped: make(chan struct{})}
}

func (p *pump) leftovers() []music.Message {
	if p.journal == nil {
		return nil
	}
	return p.journal.Releases()
}

func (p *pump) run() {
	defer close(p.stopped)
	for {
		p.catchUp()
		select {
		case <-p.session.loop.published:
		case <-p.stop:
			return
		}
	}
}

// close comes after the loop has stopped.
func (p *pump) close() error {
	close(p.stop)
	<-p.stopped
	if p.catchUp(); p.journal == nil {
		return nil
	}
	return p.journal.Close()
}

// catchUp deals with everything published so far. Any goroutine but the loop may call it.
func (p *pump) catchUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.session
	overflowed := s.loop.overflowed.Swap(false)
	for range s.loop.updates.Len() {
		u, _ := s.loop.updates.Pop()
		p.carry(u)
	}
	if overflowed {
		s.hub.lostTrack(Update{Source: engine.Continuo, Event: music.Event{At: s.Now()}})
		for _, kind := range []UpdateKind{settingsChanged, rebound, rewired} {
			p.carry(Update{Kind: kind})
		}
	}
	if p.journal != nil {
		_ = p.journal.Flush() // after a crash, all-notes-off covers what could not be written
	}
}

func (p *pump) carry(u Update) {
	s := p.session
	switch u.Kind {
	case Incoming:
		s.recorder.Add(take.Player, u.Event)
	case Played:
		// A reharmonisation is whole only with the voices that it keeps, and with the pedal.
		if u.Source == engine.Continuo || p.settings.Mode == configs.Reharmonise || u.Event.EndsNote() {
			s.recorder.Add(take.Continuo, u.Event)
		}
		if p.journal != nil {
			p.journal.Sent(u.Event.Message)
		}
	case Reported:
		if u.Report.Kind == engine.Faulted {
			s.hub.say(fmt.Sprintf("the model failed, so every note was released: %v", u.Report.Fault))
		}
	case settingsChanged:
		p.announceSettings()
	case rebound:
		s.keeper.rebound.raise()
		u.Kind = ControlsChanged
	case rewired:
		hardware := s.port.Info().Hardware
		_ = s.Do(func(e *engine.Engine, _ time.Duration) { e.SetHardware(hardware) })
	case silenced:
		p.journal.Settle()
		s.hub.say("the last run did not end cleanly, so its notes have been silenced")
	case saveWanted:
		s.keeper.saveWanted.raise()
	}
	if u.Kind <= Missed {
		s.hub.send(u)
	}
}

func (p *pump) announceSettings() {
	var err error
	if p.latest, err = p.session.Settings(); err != nil {
		return
	}
	for _, row := range configs.Table {
		if row.Differs(&p.settings, &p.latest) {
			p.session.hub.send(Update{Kind: SettingChanged, Setting: row})
		}
	}
	p.settings = p.latest
}
