package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/daemon/live"
	"continuo/daemon/render"
	"continuo/model/music"
)

// command is one message from the page.
type command struct {
	Do       string
	Name     string
	Value    string
	Keys, To []music.Pitch
	Velocity uint8
	On       bool
}

// hands plays for a page, and remembers what is down so that it can be let go when the page goes.
type hands struct {
	session *live.Session
	keys    music.Keys
	pedal   bool
}

func (h *hands) play(m music.Message) error {
	switch {
	case m.StartsNote():
		h.keys = h.keys.With(m.Pitch())
	case m.EndsNote():
		h.keys = h.keys.Without(m.Pitch())
	default:
		h.pedal = m.SwitchedOn()
	}
	return h.session.Play(m)
}

func (h *hands) strike(keys music.Keys, velocity uint8) (err error) {
	for pitch := range keys.All() {
		err = h.play(music.NoteOn(0, pitch, min(velocity, 127)))
	}
	return err
}

func (h *hands) setPedal(down bool) error {
	if down {
		return h.play(music.Control(0, music.ControlSustain, 127))
	}
	return h.play(music.Control(0, music.ControlSustain, 0))
}

// letGo can fail only after the session has closed, which releases everything.
func (h *hands) letGo() {
	if _ = h.strike(h.keys, 0); h.pedal {
		_ = h.setPedal(false)
	}
}

// obeyer carries out one page's commands.
type obeyer struct {
	*client
	hands    hands
	stopDemo func()
}

func (c *client) obey(ctx context.Context) error {
	o := obeyer{c, hands{session: c.session}, func() {}}
	defer func() {
		o.stopDemo()
		o.hands.letGo()
	}()
	for {
		_, data, err := c.socket.Read(ctx)
		if err != nil {
			return err
		}
		var cmd command
		if err = json.Unmarshal(data, &cmd); err == nil {
			err = o.do(ctx, &cmd)
		}
		if err != nil {
			if err = c.send(ctx, object{"type": "refused", "text": err.Error()}); err != nil {
				return err
			}
		}
	}
}

func (o *obeyer) do(ctx context.Context, cmd *command) error {
	switch cmd.Do {
	case "notes":
		return o.hands.strike(music.KeysOf(cmd.Keys...), cmd.Velocity)
	case "pedal":
		return o.hands.setPedal(cmd.On)
	case "set":
		return o.session.Set(cmd.Name, cmd.Value)
	case "preset":
		return o.session.Preset(cmd.Name)
	case "learn":
		return o.session.Learn(cmd.Name)
	case "unlearn":
		return o.session.Unlearn(cmd.Name)
	case "press":
		return o.press(cmd.Name)
	case "drag":
		if err := o.drag(music.KeysOf(cmd.Keys...), music.KeysOf(cmd.To...)); err != nil {
			return err
		}
		return o.send(ctx, object{"type": "dragged"})
	case "demo":
		if o.stopDemo(); cmd.On {
			o.startDemo(ctx)
		}
		return nil
	}
	return fmt.Errorf("there is no command called %s", configs.Quote(cmd.Do))
}

func (o *obeyer) press(name string) error {
	target, err := configs.FindTarget(name)
	if err != nil || target.Action == configs.NoAction {
		return fmt.Errorf("there is no button called %s", configs.Quote(name))
	}
	if target.Action == configs.Panic {
		o.stopDemo()
	}
	return o.session.Press(target.Action)
}

// drag reharmonises with the movement that takes one chord to another.
func (o *obeyer) drag(from, to music.Keys) error {
	if from.Empty() || to.Empty() {
		return errors.New("a drag goes from one chord to another")
	}
	settings, err := o.session.Settings()
	if err != nil {
		return err
	}
	_, a := o.currentAtlas()
	way := a.Way(from, to, !settings.Plain)
	var change configs.Change
	if err := errors.Join(
		change.Set("mode", "reharmonise"), change.Set("transform", "vector"),
		change.Set("amount", "0.5"), // which moves by the vector exactly
		change.Set("vector", fmt.Sprint(way)),
	); err != nil {
		return err
	}
	return o.session.Change(&change)
}

func (o *obeyer) startDemo(page context.Context) {
	ctx, cancel := context.WithCancel(page)
	done := make(chan struct{})
	o.stopDemo = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		// A page that cannot be told has gone, and its other goroutines notice.
		_ = o.send(page, object{"type": "demo", "on": true})
		playDemo(ctx, o.session)
		_ = o.send(page, object{"type": "demo", "on": false})
	}()
}

// playDemo keeps time here, since a browser slows the timers of a hidden tab.
func playDemo(ctx context.Context, session *live.Session) {
	piece := music.Piece{Notes: demo.Phrase()}
	if settings, err := session.Settings(); err == nil && settings.Mode == configs.Accompany {
		piece.Notes = demo.Melody()
	}
	player, start := hands{session: session}, time.Now()
	defer player.letGo()
	for _, m := range render.FileOf(&piece, demo.Tempo).Messages() {
		if !sleep(ctx, m.At-time.Since(start)) || player.play(m.Message) != nil {
			return
		}
	}
}
