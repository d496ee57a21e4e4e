package live

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/feedback"
	"continuo/model/music"
	"continuo/ports"
	"continuo/ports/ring"
)

const (
	inputCapacity   = 8192
	commandCapacity = 256
	updateCapacity  = 8192
	// releasePatience is how long a full port may put off the exit.
	releasePatience = time.Second
)

// command is a message to receive, or a function to run.
type command struct {
	message music.Message
	run     func(*loop)
	done    chan error // nil if nobody waits
}

// signal wakes one goroutine without ever blocking the sender.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// loop is the goroutine that owns the engine.
type loop struct {
	// From other goroutines.
	input                          *ring.Ring[music.Event]
	commands                       chan command
	wake                           signal
	inputLost, outputBack, rewired atomic.Bool
	stop, stopped                  chan struct{}

	// To the pump.
	updates    *ring.Ring[Update]
	published  signal
	overflowed atomic.Bool

	origin    time.Time
	now       time.Duration // the latest time that the engine has been told
	engine    *engine.Engine
	port      ports.Port
	guard     feedback.Guard
	controls  controls
	announced configs.Settings // as of the last settingsChanged
	draft     configs.Settings // kept here because a local would escape to the heap
	held      [music.Channels]music.Keys
	chord     music.Keys
	leftovers []music.Message
	silenced  bool // the leftovers have been sent
	lastSent  time.Duration
	lastNote  time.Duration // when one last started, in or out
	lateness  histogram
}

func newLoop(origin time.Time, mind *engine.Mind, settings configs.Settings, config *configs.File) *loop {
	l := &loop{
		input: ring.New[music.Event](inputCapacity), commands: make(chan command, commandCapacity), wake: newSignal(),
		stop: make(chan struct{}), stopped: make(chan struct{}),
		updates: ring.New[Update](updateCapacity), published: newSignal(),
		origin: origin, announced: settings, controls: newControls(config),
	}
	l.engine = engine.New(mind, settings, l)
	return l
}

// attach comes before run.
func (l *loop) attach(port ports.Port, leftovers []music.Message) {
	l.port, l.leftovers = port, leftovers
	info := port.Info()
	l.engine.SetHardware(info.Hardware)
	if info.OutConnected {
		l.silenceLeftovers()
	}
}

// receive is the port's Options.Receive.
func (l *loop) receive(e music.Event) {
	if !l.input.Push(e) {
		l.inputLost.Store(true)
	}
	l.wake.raise()
}

func (l *loop) portChanged(kind ports.NoticeKind) {
	switch kind {
	case ports.InputLost:
		l.inputLost.Store(true)
	case ports.OutputBack:
		l.outputBack.Store(true)
	}
	l.rewired.Store(true)
	l.wake.raise()
}

func (l *loop) post(c command) error {
	select {
	case <-l.stopped:
		return ErrClosed
	default:
	}
	select {
	case l.commands <- c:
		return nil
	case <-l.stopped:
		return ErrClosed
	}
}

var doneChannels = sync.Pool{New: func() any { return make(chan error, 1) }}

func (l *loop) call(run func(*loop)) error {
	done := doneChannels.Get().(chan error)
	if err := l.post(command{run: run, done: done}); err != nil {
		return err
	}
	select {
	case err := <-done:
		doneChannels.Put(done)
		return err
	case <-l.stopped:
		return ErrClosed
	}
}

func (l *loop) run() {
	defer close(l.stopped)
	timer, deadline := time.NewTimer(0), time.Duration(0)
	defer timer.Stop()
	for {
		var c command
		select {
		case <-l.stop:
			l.releaseAll()
			return
		case <-timer.C:
			deadline = engine.Never
		case <-l.wake:
		case c = <-l.commands:
		}
		if err := l.serve(c); c.done != nil {
			c.done <- err
		}
		if next := l.engine.Next(); next != deadline {
			if deadline = next; next == engine.Never {
				timer.Stop()
			} else {
				timer.Reset(next - l.port.Lead() - time.Since(l.origin))
			}
		}
	}
}

// serve puts MIDI and the engine's deadlines ahead of the command.
func (l *loop) serve(c command) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the model failed: %v", fault)
			l.Report(engine.Report{Kind: engine.Faulted, At: l.now, Fault: fault})
			l.engine.Panic(l.now)
		}
		if settings := l.engine.Settings(); settings != l.announced {
			l.announced = settings
			l.publish(Update{Kind: settingsChanged})
		}
		if l.updates.Len() > 0 {
			l.published.raise()
		}
	}()
	if port, delays := l.port.(ports.Delayer); delays {
		l.engine.SetDelay(port.Delay())
	}
	l.serveInput()
	now := time.Since(l.origin)
	if next := l.engine.Next(); next <= now+l.port.Lead() {
		// No further than need be: input that is stamped before the engine's time loses its timing.
		l.now = max(l.now, next, now)
		l.engine.Advance(l.now)
	}
	switch {
	case c.run != nil:
		l.now = max(l.now, now)
		c.run(l)
	case c.message.Status != 0:
		l.hear(music.Event{At: max(l.now, now), Message: c.message})
	}
	return nil
}

func (l *loop) serveInput() {
	// Read first, so that the notes are released after everything that came before the loss.
	lost := l.inputLost.Swap(false)
	if l.outputBack.Swap(false) {
		l.silenceLeftovers()
		l.engine.OutputBack(l.present())
	}
	if l.rewired.Swap(false) {
		l.publish(Update{Kind: rewired})
	}
	for range l.input.Len() {
		e, _ := l.input.Pop()
		l.hear(e)
	}
	if lost {
		l.present()
		l.releaseInput()
	}
}

func (l *loop) present() time.Duration {
	l.now = max(l.now, time.Since(l.origin))
	return l.now
}

func (l *loop) hear(e music.Event) {
	l.now = max(l.now, e.At)
	switch l.guard.Received(e) {
	case feedback.Echo:
		return
	case feedback.Found:
		l.releaseInput()
		l.publish(Update{Kind: Notice, Text: feedback.Advice})
		return
	case feedback.Mended:
		l.releaseInput()
		l.publish(Update{Kind: Notice, Text: "the feedback loop has gone"})
	case feedback.Suspect:
		l.port.Send(music.Event{At: l.lastSent, Message: l.guard.Probe()})
	}
	if l.takeControl(e.Message) {
		return
	}
	if e.HasChannel() {
		l.incoming(e)
	}
	l.engine.Receive(e)
}

func (l *loop) incoming(e music.Event) {
	switch held := &l.held[e.Channel()]; {
	case e.StartsNote():
		*held, l.lastNote = held.With(e.Pitch()), l.now
	case e.EndsNote():
		*held = held.Without(e.Pitch())
	case e.EndsAllNotes():
		l.letGo(e.Channel(), *held)
	}
	l.publish(Update{Kind: Incoming, Event: e})
}

// letGo tells subscribers of releases that no message brought.
func (l *loop) letGo(channel music.Channel, keys music.Keys) {
	for pitch := range keys.And(l.held[channel]).All() {
		l.incoming(music.Event{At: l.now, Message: music.NoteOff(channel, pitch)})
	}
}

func (l *loop) letAllGo() {
	for channel, keys := range l.held {
		l.letGo(music.Channel(channel), keys)
	}
	l.chord = music.Keys{}
}

func (l *loop) releaseInput() {
	l.letAllGo()
	l.engine.InputLost(l.now)
}

func (l *loop) hold(keys music.Keys) {
	l.letGo(0, l.chord)
	for pitch := range keys.All() {
		l.incoming(music.Event{At: l.now, Message: music.NoteOn(0, pitch, engine.HoldVelocity)})
	}
	l.chord = keys
	l.engine.Hold(l.now, keys)
}

// silenceLeftovers goes to every listener that connects before the first new note.
func (l *loop) silenceLeftovers() {
	for _, m := range l.leftovers {
		l.port.Send(music.Event{At: l.lastSent, Message: m})
	}
	if len(l.leftovers) > 0 && !l.silenced {
		l.silenced = true
		l.publish(Update{Kind: silenced})
	}
}

func (l *loop) releaseAll() {
	l.present()
	l.press(configs.Panic)
	for limit := l.now + releasePatience; l.engine.Status().Sounding > 0 && l.now < limit; {
		time.Sleep(time.Millisecond)
		l.engine.Advance(l.present()) // offers the releases again
	}
}

// Play implements engine.Output.
func (l *loop) Play(e music.Event, source engine.Source) bool {
	if !l.port.Send(e) {
		return false
	}
	l.lastSent = e.At
	l.guard.Sent(e)
	if e.StartsNote() {
		l.lastNote = l.now
		l.lateness.add(time.Since(l.origin) - e.At)
		if l.silenced {
			l.leftovers = nil
		}
	}
	if e.HasChannel() {
		l.publish(Update{Kind: Played, Event: e, Source: source})
		l.published.raise() // at once, so that the crash journal is not left behind while the engine has work
	}
	return true
}

// Report implements engine.Output. It leaves half of the queue for notes.
func (l *loop) Report(r engine.Report) {
	if l.updates.Len() < updateCapacity/2 {
		l.publish(Update{Kind: Reported, Report: r})
	}
}

func (l *loop) publish(u Update) {
	if !l.updates.Push(u) {
		l.overflowed.Store(true)
	}
}
