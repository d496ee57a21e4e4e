package web

import (
	"context"
	"reflect"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model/music"
)

// glance is how often the status is read: the ports and the clock change without an update.
const glance = 500 * time.Millisecond

// relay tells the page what happens, and how things stand whenever that changes.
func (c *client) relay(ctx context.Context, sub *live.Subscription) error {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	var updates []live.Update
	var shown object
	var glanced time.Time
	messages := []object{{"type": "hello", "settings": configs.Table, "buttons": configs.ActionNames[1:]}}
	for {
		stale := time.Since(glanced) > glance/2
		for i := range updates {
			u := &updates[i]
			stale = stale || u.Kind > live.Reported
			if message := translate(u, c.session.Now()); message != nil {
				messages = append(messages, message)
			}
		}
		if stale {
			state, err := c.state()
			if err != nil {
				return err
			}
			if glanced = time.Now(); !reflect.DeepEqual(state, shown) {
				messages, shown = append(messages, state), state
			}
		}
		err := c.send(ctx, messages...)
		if err == nil {
			updates, err = await(ctx, sub, updates, ticker.C)
		}
		if messages = messages[:0]; err != nil {
			return err
		}
	}
}

func (c *client) state() (object, error) {
	status, err := c.session.Status()
	if err != nil {
		return nil, err
	}
	values, bindings := map[string]string{}, map[string]string{}
	for _, row := range configs.Table {
		values[row.Name] = row.Format(&status.Settings)
	}
	for _, b := range status.Bindings {
		bindings[b.Target.String()] = b.Control.String()
	}
	var tempo int
	if status.Clock.Sure && !status.Clock.Stopped {
		tempo = int(status.Clock.Tempo + 0.5)
	}
	return object{
		"type": "state", "values": values, "presets": c.session.Presets(), "preset": status.Preset,
		"learning": status.Learning, "bindings": bindings, "facts": status.Facts(), "doing": status.Doing(),
		"key": status.Key.String(), "pads": padsIn(status.Settings.Limits.KeyOr(music.Key{})), "tempo": tempo,
		"pulses": status.Settings.Metre.Bar() / status.Settings.Metre.Pulse(),
	}, nil
}

// translate returns nil for what the page has no use for. Times are seconds from now.
func translate(u *live.Update, now time.Duration) object {
	switch m, r := u.Event.Message, &u.Report; u.Kind {
	case live.Incoming, live.Played:
		if m.Channel() == music.DrumChannel && u.Source == engine.Player || !audible(m) {
			return nil
		}
		return object{
			"type": "midi", "out": u.Kind == live.Played, "generated": u.Source == engine.Continuo,
			"data": [3]byte{m.Status, m.Data1, m.Data2}, "in": max(u.Event.At-now, 0).Seconds(),
		}
	case live.Notice:
		return object{"type": "notice", "text": u.Text}
	case live.ModelChanged:
		return object{"type": "model"}
	case live.Missed:
		return object{"type": "missed"}
	case live.Reported:
		switch r.Kind {
		case engine.Heard:
			return object{"type": "heard", "name": r.Chord.Name(r.Key)}
		case engine.Predicted:
			return object{"type": "predicted", "rank": r.Rank, "chance": r.Chance, "name": r.Chord.Name(r.Key), "keys": r.Keys.Pitches()}
		case engine.Reharmonised, engine.Accompanied:
			return object{"type": "chose", "name": r.Chord.Name(r.Key)}
		case engine.Beat:
			return object{"type": "beat", "bar": r.Bar, "beat": r.Beat}
		case engine.Planned:
			return object{"type": "planned", "pitch": r.Next, "in": (r.At - now).Seconds(), "until": (r.Until - now).Seconds()}
		case engine.Cancelled:
			return object{"type": "cancelled"}
		}
	}
	return nil
}

// audible reports whether the page's synth has a use for a message.
func audible(m music.Message) bool {
	return m.StartsNote() || m.EndsNote() || m.IsControl(music.ControlSustain)
}
