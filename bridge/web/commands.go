package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"continuo/configs"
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
