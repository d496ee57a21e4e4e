package osc

import (
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model/music"
)

// request is one message on its way to one address.
type request struct {
	arguments
	server  *Server
	session *live.Session
	from    netip.AddrPort
	route   *route
}

func (r *request) reply(address string, args ...any) { r.server.send(r.from, address, args...) }

func (r *request) done() { r.reply(toDone, r.route.path) }

// do runs f on the engine if the arguments were right.
func (r *request) do(f func(e *engine.Engine, now time.Duration)) error {
	if err := r.end(); err != nil {
		return err
	}
	return r.session.Do(f)
}

// onPress serves an address with no arguments, which also takes a button's value.
func onPress(serve func(*request) error) func(*request) error {
	return func(r *request) error {
		if !r.pressed() || r.end() != nil {
			return r.end()
		}
		return serve(r)
	}
}

func (r *request) play(m music.Message) error {
	if err := r.end(); err != nil {
		return err
	}
	return r.session.Play(m)
}

func (r *request) channel() music.Channel {
	if !r.more() {
		return 0
	}
	return music.Channel(r.whole("CHANNEL", 1, music.Channels) - 1)
}

func floats(values []float32) []any {
	args := make([]any, len(values))
	for i, x := range values {
		args[i] = x
	}
	return args
}

func serveNote(r *request) error {
	pitch, velocity, channel := music.Pitch(r.whole("PITCH", 0, 127)), r.velocity(), r.channel()
	if velocity == 0 {
		return r.play(music.NoteOff(channel, pitch))
	}
	return r.play(music.NoteOn(channel, pitch, velocity))
}

func servePedal(r *request) error {
	down := r.number("DOWN", 0, 127)
	if down > 1 && down < 127 {
		r.fail("DOWN must be 0 or 1, not %g", down)
	}
	return r.play(music.Control(r.channel(), music.ControlSustain, 127*byte(math.Round(min(down, 1)))))
}

func serveMIDI(r *request) error { return r.play(r.midi()) }

func serveChord(r *request) error {
	var keys music.Keys
	if r.more() {
		keys = r.chord()
	}
	if err := r.end(); err != nil {
		return err
	}
	return r.session.Hold(keys)
}

func serveHear(r *request) error {
	keys := r.chord()
	return r.do(func(e *engine.Engine, now time.Duration) { e.Hear(now, keys) })
}

func serveTransport(r *request) error {
	playing, beats, tempo := r.number("PLAYING", 0, 1) > 0, r.number("BEATS", -1000, 1e7), r.number("TEMPO", 5, 1000)
	return r.do(func(e *engine.Engine, now time.Duration) { e.Transport(now, playing, music.Beats(beats), tempo) })
}

func serveSet(r *request) error {
	text := r.value()
	if err := r.end(); err != nil {
		return err
	}
	if err := r.session.Set(r.route.setting.Name, text); err != nil {
		return err
	}
	return serveGet(r)
}

func serveVector(r *request) error {
	point := r.point()
	if err := r.end(); err != nil {
		return err
	}
	var change configs.Change
	if err := change.Set("vector", configs.TextOf(floats(point[:]))); err != nil {
		return err
	}
	if err := change.Set("transform", "vector"); err != nil {
		return err
	}
	return r.session.Change(&change)
}

// withName calls use with the only argument.
func (r *request) withName(use func(string) error) error {
	name := r.text("NAME")
	if err := r.end(); err != nil {
		return err
	}
	return use(name)
}

func servePreset(r *request) error  { return r.withName(r.session.Preset) }
func serveUnlearn(r *request) error { return r.withName(r.session.Unlearn) }

func serveLearn(r *request) error {
	if !r.more() {
		return r.session.Learn("")
	}
	return r.withName(r.session.Learn)
}

func serveSave(r *request) (err error) {
	var path string
	r.server.meanwhile(func(begun func()) {
		begun()
		path, err = r.session.SaveTake()
	})
	if err == nil {
		r.reply(toSaved, filepath.Base(path))
	}
	return err
}

func (r *request) subscriber() (netip.AddrPort, error) {
	to := r.from
	if r.more() {
		to = netip.AddrPortFrom(to.Addr(), uint16(r.whole("PORT", 1, math.MaxUint16)))
	}
	return to, r.end()
}

func serveSubscribe(r *request) error {
	to, err := r.subscriber()
	switch s := r.server; {
	case err != nil || slices.Contains(s.subscribers, to):
	case to == s.Addr():
		err = fmt.Errorf("%d is the port that Continuo listens on; give the one that you listen on", to.Port())
	case len(s.subscribers) == MaxSubscribers:
		err = fmt.Errorf("the limit of %d subscribers has been reached", MaxSubscribers)
	default:
		s.subscribers = append(s.subscribers, to)
	}
	return err
}

func serveUnsubscribe(r *request) error {
	to, err := r.subscriber()
	if err == nil {
		r.server.subscribers = slices.DeleteFunc(r.server.subscribers, func(known netip.AddrPort) bool { return known == to })
	}
	return err
}
