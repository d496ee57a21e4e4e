package live

import (
	"slices"

	"continuo/configs"
	"continuo/model/music"
)

// controls is the loop's record of what knobs, buttons and program changes do.
type controls struct {
	bindings []configs.Binding // with room for every target, so that learning does not allocate
	programs configs.Presets
	learning configs.Target
	preset   *configs.Preset // the last one chosen

	taken [music.Channels]music.Keys // notes whose strike was a button's
	on    [music.Channels][128]bool  // by controller
}

func bindingRoom() []configs.Binding {
	return make([]configs.Binding, 0, len(configs.Table)+len(configs.ActionNames))
}

func newControls(config *configs.File) controls {
	c := controls{bindings: bindingRoom(), programs: config.Programs}
	for _, b := range config.Bindings {
		c.bind(b)
	}
	return c
}

func (c *controls) bind(b configs.Binding) {
	c.unbind(b.Target)
	c.bindings = append(c.bindings, b)
}

func (c *controls) unbind(target configs.Target) {
	c.bindings = slices.DeleteFunc(c.bindings, func(b configs.Binding) bool { return b.Target == target })
}

// Bank select comes unasked with a program change, and the sustain pedal with playing.
const controlBank, controlBankFine = 0, 32

// learn takes the control away from whatever it did before.
func (c *controls) learn(control configs.Control) bool {
	unasked := control.Number == controlBank || control.Number == controlBankFine || control.Number == music.ControlSustain
	if c.learning == (configs.Target{}) || control.Note && !c.learning.TakesNotes() || !control.Note && unasked {
		return false
	}
	c.bindings = slices.DeleteFunc(c.bindings, func(b configs.Binding) bool { return b.Control.Covers(control) })
	c.bind(configs.Binding{Target: c.learning, Control: control})
	c.learning = configs.Target{}
	return true
}

// takeControl acts on a message from a learned control, and reports whether it is used up.
func (l *loop) takeControl(m music.Message) bool {
	c := &l.controls
	if m.Kind() == music.StatusProgram && int(m.Data1) < len(c.programs) {
		if l.choose(c.programs[m.Data1]) != nil {
			l.publish(Update{Kind: Notice, Text: "that program's preset would put low above high, so nothing changed"})
		}
		return true
	}
	control, ok := configs.ControlOf(m)
	if !ok {
		return false
	}
	taken := &c.taken[m.Channel()]
	if m.EndsNote() { // it goes where its strike went, whatever was learned in between
		was := taken.Has(m.Pitch()) && !l.held[m.Channel()].Has(m.Pitch())
		*taken = taken.Without(m.Pitch())
		return was
	}
	used := c.learn(control)
	if used {
		l.publish(Update{Kind: rebound})
	} else {
		used = l.work(control, m)
	}
	if control.Note {
		if used {
			*taken = taken.With(m.Pitch())
		}
		return used
	}
	c.on[m.Channel()][m.Data1] = m.SwitchedOn()
	// A pedal may have gone down before it was learned.
	lifted := (m.IsControl(music.ControlSustain) || m.IsControl(music.ControlSostenuto)) && !m.SwitchedOn()
	return used && !lifted
}

func (l *loop) work(control configs.Control, m music.Message) (bound bool) {
	// Some buttons send 127 at every press, and never 0.
	pressed := control.Note || m.Data2 == 127 || m.SwitchedOn() && !l.controls.on[m.Channel()][m.Data1]
	for _, b := range l.controls.bindings {
		if !b.Control.Covers(control) {
			continue
		}
		bound = true
		if b.Target.Setting == nil {
			if pressed {
				l.press(b.Target.Action)
			}
			continue
		}
		if l.draft = l.engine.Settings(); control.Note {
			b.Target.Setting.Press(&l.draft)
		} else {
			b.Target.Setting.Turn(&l.draft, float64(m.Data2)/127)
		}
		l.configure()
	}
	return bound
}

func (l *loop) press(action configs.Action) {
	switch action {
	case configs.Answer:
		l.engine.Answer(l.now)
	case configs.Panic:
		l.letAllGo()
		l.engine.Panic(l.now)
	case configs.Forget:
		l.engine.Forget(l.now)
	case configs.Reroll:
		l.engine.Reroll(l.now)
	case configs.Beat:
		l.engine.Tap(l.now)
	case configs.Downbeat:
		l.engine.Downbeat(l.now)
	case configs.Save:
		l.publish(Update{Kind: saveWanted})
	}
}

func (l *loop) configure() {
	if l.draft != l.engine.Settings() {
		l.engine.Configure(l.now, l.draft)
	}
}

func (l *loop) change(change *configs.Change) error {
	l.draft = l.engine.Settings()
	err := change.Apply(&l.draft)
	l.configure()
	return err
}

func (l *loop) choose(preset *configs.Preset) error {
	err := l.change(&preset.Change)
	if err == nil {
		l.controls.preset = preset
		l.publish(Update{Kind: ControlsChanged})
	}
	return err
}
