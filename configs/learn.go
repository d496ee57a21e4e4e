package configs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"continuo/model/music"
)

// Action is something that a button does.
type Action uint8

// NoAction marks a Target that is a setting.
const (
	NoAction Action = iota
	Answer
	Panic
	Forget
	Reroll
	Beat
	Downbeat
	Save
)

// ActionNames is indexed by Action.
var ActionNames = [...]string{"", "answer", "panic", "forget", "reroll", "beat", "downbeat", "save"}

// Target is what a knob or button can be tied to: a setting or an action.
type Target struct {
	Setting *Setting
	Action  Action
}

// FindTarget returns the setting or action with that name.
func FindTarget(name string) (Target, error) {
	if i := slices.Index(ActionNames[:], Spelling(name)); i > 0 {
		return Target{Action: Action(i)}, nil
	}
	row, err := Find(name)
	switch {
	case err != nil:
		return Target{}, fmt.Errorf("there is no setting or button called %s%s", Quote(name), DidYouMean(name, append(Names(), ActionNames[1:]...)))
	case row.Kind == Numbers:
		return Target{}, errors.New("one knob cannot set " + row.Name + ": learn amount, which scales it")
	}
	return Target{Setting: row}, nil
}

func (t Target) String() string {
	if t.Setting != nil {
		return t.Setting.Name
	}
	return ActionNames[t.Action]
}

// TakesNotes reports whether a key or pad can work the target.
func (t Target) TakesNotes() bool { return t.Setting == nil || t.Setting.Steps() }

// Control is a knob, button, pad or key.
type Control struct {
	Note    bool  // else a controller
	Number  uint8 // of the note or controller
	Channel int   // 1 to 16, or 0 for any
}

// ControlOf returns the control that sent a note or controller message.
// Controllers from 120 up are channel modes, and not controls.
func ControlOf(m music.Message) (c Control, ok bool) {
	c = Control{Note: m.StartsNote() || m.EndsNote(), Number: m.Data1, Channel: int(m.Channel()) + 1}
	return c, c.Note || m.Kind() == music.StatusControl && m.Data1 < music.ControlAllSoundOff
}

// Covers reports whether messages from the other control count as this one's.
func (c Control) Covers(other Control) bool {
	return c.Note == other.Note && c.Number == other.Number && (c.Channel == 0 || c.Channel == other.Channel)
}

var controlGrammar = regexp.MustCompile(`^(cc|note)?\s*(\S+?)(?:[\s,]+(?:on\s+)?ch(?:annel)?\s*(\d+))?$`)

// ParseControl reads "cc 74", "note C1" or "note 36 channel 10". A bare number is a controller.
func ParseControl(text string) (Control, error) {
	if parts := controlGrammar.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), " "))); parts != nil {
		c := Control{Note: parts[1] == "note"}
		c.Channel, _ = strconv.Atoi(parts[3])
		number, err := music.ParsePitch(parts[2])
		c.Number = uint8(number)
		_, notDigits := strconv.Atoi(parts[2])
		if err == nil && (c.Note || notDigits == nil && number < music.ControlAllSoundOff) &&
			(parts[3] == "" || c.Channel >= 1 && c.Channel <= music.Channels) {
			return c, nil
		}
	}
	return Control{}, fmt.Errorf(`%s is not a control such as "cc 74" (0 to 119) or "note 36 channel 10"`, Quote(text))
}

func (c Control) String() string {
	text := fmt.Sprint("cc ", c.Number)
	if c.Note {
		text = fmt.Sprint("note ", c.Number)
	}
	if c.Channel == 0 {
		return text
	}
	return fmt.Sprint(text, " channel ", c.Channel)
}

// Binding ties a control to a target. A target has at most one; a control may have several.
type Binding struct {
	Target  Target
	Control Control
}
