// Package live runs the engine in real time, for any number of front ends.
//
// Three goroutines do the work. The loop owns the engine and the port's output;
// it never allocates, does I/O or waits for another goroutine. The pump carries
// what the loop did to subscribers, the take and the crash journal. The keeper
// reads and writes the config, models and takes.
//
// Every method of Session may be called from any goroutine, and the calls that
// one goroutine makes take effect in order.
package live

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/leftover"
	"continuo/daemon/take"
	"continuo/model/saved"
	"continuo/ports"
)

// ErrClosed is the answer to any request after Close.
var ErrClosed = errors.New("the daemon has stopped")

// Options says what a Session plays through, and where its files are. Only Open is required.
type Options struct {
	// Open opens the MIDI port. The session supplies Origin, Receive and Notify.
	Open func(ports.Options) (ports.Port, error)
	// Name tells this daemon's journal from another's.
	Name string
	// Config is the file to read, watch and save learned controls in.
	Config string
	// Model is a file to read and watch, in place of the config's.
	Model string
	// Place moves each model's network to the device that it is to play on.
	Place func(saved.Network) saved.Network
	// Flags returns settings to lay over the config's.
	Flags func(configs.Presets) (*configs.Change, error)
	// Takes is the folder that takes are saved in.
	Takes string
	// Journals is the folder in which sounding notes are written down, in case of a crash.
	Journals string
	// Notice gets every notice, those of starting up included, from one goroutine at a time. It must not block.
	Notice func(text string)
}

func (o *Options) mindOf(m *saved.Model) *engine.Mind {
	if o.Place != nil {
		m = &saved.Model{Network: o.Place(m.Network), Vocabulary: m.Vocabulary}
	}
	return engine.NewMind(m)
}

// Session is a running daemon.
type Session struct {
	origin   time.Time
	port     ports.Port
	loop     *loop
	pump     *pump
	keeper   *keeper
	hub      hub
	recorder take.Recorder

	continuing sync.Mutex
	shutDown   func() error
}

// Start reads the config and the model, opens the port and starts to play.
func Start(o Options) (*Session, error) {
	s := &Session{origin: time.Now()}
	s.hub.notice = o.Notice
	var err error
	if s.keeper, err = newKeeper(s, o); err != nil {
		return nil, err
	}
	settings, err := firstSettings(s.keeper.config.Load(), o.Flags)
	if err != nil {
		return nil, err
	}
	s.loop = newLoop(s.origin, o.mindOf(s.Model()), settings, s.keeper.config.Load())
	s.port, err = o.Open(ports.Options{Name: o.Name, Origin: s.origin, Receive: s.loop.receive, Notify: s.portChanged})
	if err != nil {
		return nil, err
	}
	s.pump = newPump(s, settings, s.openJournal(o))
	s.loop.attach(s.port, s.pump.leftovers())
	s.shutDown = sync.OnceValue(s.stop)
	s.keeper.watch()
	go s.loop.run()
	go s.pump.run()
	go s.keeper.run()
	return s, nil
}

func firstSettings(config *configs.File, flags func(configs.Presets) (*configs.Change, error)) (configs.Settings, error) {
	settings := config.Settings
	if flags == nil {
		return settings, nil
	}
	change, err := flags(config.Presets)
	if err == nil {
		err = change.Apply(&settings)
	}
	return settings, err
}

func (s *Session) openJournal(o Options) *leftover.Journal {
	if info := s.port.Info(); o.Journals == "" || info.Why != "" {
		return nil
	}
	name := url.QueryEscape(strings.ToLower(cmp.Or(o.Name, "continuo")))
	journal, err := leftover.Open(filepath.Join(o.Journals, name+".sounding"))
	if err != nil {
		s.hub.say(fmt.Sprintf("after a crash, the next start will not know what to silence: %v", err))
	}
	return journal
}

func (s *Session) portChanged(n ports.Notice) {
	s.loop.portChanged(n.Kind)
	s.hub.say(n.Text)
}

// Close releases every note, closes the port and then ends the subscriptions. Closing twice is harmless.
func (s *Session) Close() error { return s.shutDown() }

func (s *Session) stop() error {
	close(s.loop.stop)
	<-s.loop.stopped
	err := s.port.Close()
	err = errors.Join(err, s.pump.close())
	s.keeper.close()
	s.hub.close()
	return err
}

// Now returns the time on the clock that stamps events and reports.
func (s *Session) Now() time.Duration { return time.Since(s.origin) }

// Model returns the model in use. A ModelChanged update says when to ask again.
func (s *Session) Model() *saved.Model { return s.keeper.model.Load().Model }
