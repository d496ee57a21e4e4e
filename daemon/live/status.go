package live

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"continuo/configs"
	"continuo/daemon/clock"
	"continuo/daemon/engine"
	"continuo/daemon/feedback"
	"continuo/model/music"
	"continuo/ports"
)

// Status is a snapshot of a Session, for people.
type Status struct {
	engine.Status
	Ports       ports.Info
	Settings    configs.Settings
	Preset      string // the last one chosen, while the settings still match it
	Learning    string // the setting or button that waits for a control
	Bindings    []configs.Binding
	Feedback    bool   // the output is routed back in
	Model       string // a path, or "" for the built-in model
	ConfigFault string // why the config file, as it now stands, was not applied
	Late        Lateness
}

// Status returns a snapshot.
func (s *Session) Status() (Status, error) {
	status := Status{Ports: s.port.Info(), Bindings: bindingRoom(), Model: s.keeper.model.Load().path}
	var preset *configs.Preset
	var lateness histogram
	err := s.loop.call(func(l *loop) {
		status.Status, status.Settings, status.Feedback = l.engine.Status(), l.engine.Settings(), l.guard.Looping()
		status.Bindings, status.Learning = append(status.Bindings, l.controls.bindings...), l.controls.learning.String()
		preset, lateness = l.controls.preset, l.lateness
	})
	if err != nil {
		return Status{}, err
	}
	if again := status.Settings; preset != nil && preset.Change.Apply(&again) == nil && again == status.Settings {
		status.Preset = preset.Name
	}
	if fault := s.keeper.configFault.Load(); fault != nil {
		status.ConfigFault = (*fault).Error()
	}
	status.Late = lateness.summary()
	return status, nil
}

// Silent reports whether the music has stopped: nothing is held, sounding or on its way, and no note has started for that long.
func (s *Session) Silent(since time.Duration) (silent bool) {
	_ = s.loop.call(func(l *loop) { // a closed session is not asked again
		status := l.engine.Status()
		silent = status.Held.Empty() && status.Sounding == 0 && !l.engine.Busy() && l.now-l.lastNote >= since
	})
	return silent
}

// Problems lists what the user should put right, each with the way to do it.
func (s *Status) Problems() (problems []string) {
	if s.Feedback {
		problems = append(problems, feedback.Advice)
	}
	if s.ConfigFault != "" {
		problems = append(problems, "the config was not applied: "+s.ConfigFault)
	}
	if s.Ports.Why != "" {
		return problems
	}
	if !s.Ports.InConnected {
		problems = append(problems, fmt.Sprintf("nothing is connected to the input %q: send a keyboard or a DAW track to it, or start with --in NAME", s.Ports.In))
	}
	if !s.Ports.OutConnected {
		problems = append(problems, fmt.Sprintf("nothing listens to the output %q: make it a synth's or a DAW track's input, or start with --out NAME", s.Ports.Out))
	}
	return problems
}

// Doing says what the daemon is doing, which is also why it is silent when it is.
func (s *Status) Doing() string {
	if s.Learning != "" {
		return "learning " + s.Learning + ": move a knob or press a button"
	}
	return s.Activity.String()
}

// Hearing names the last chord and the key.
func (s *Status) Hearing() string {
	if s.Chord.Empty() {
		return "no chord yet"
	}
	return music.NameOf(s.Chord, s.Key) + " in " + s.Key.String()
}

// Timing says which clock is followed, and where it stands.
func (s *Status) Timing() string {
	source := map[clock.Source]string{clock.MIDI: "MIDI clock", clock.Host: "host transport", clock.Internal: "internal clock", clock.Follow: "your pulse"}[s.Clock.Source]
	switch {
	case s.Clock.Stopped:
		return source + ", stopped"
	case !s.Clock.Sure:
		return source + ", not found yet"
	}
	return fmt.Sprintf("%s, %.0f BPM, bar %d beat %d", source, s.Clock.Tempo, s.Bar, s.Beat)
}

// DescribePorts names the MIDI system and the ports, or says why there are none.
func DescribePorts(info ports.Info) string {
	if info.Why != "" {
		return "none: " + info.Why
	}
	return fmt.Sprintf("%s, in %q, out %q", info.System, info.In, info.Out)
}

// Fact is one line of a Status, in words.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Problem is the Name of each Fact that comes from Problems.
const Problem = "problem"

// Facts puts the whole Status into words.
func (s *Status) Facts() []Fact {
	thru := "off: your own notes are not passed on"
	if s.Thru {
		thru = "on: your own notes are passed on"
	}
	facts := []Fact{
		{"midi", DescribePorts(s.Ports)}, {"model", cmp.Or(s.Model, "built in")}, {"mode", s.Settings.Mode.String()},
		{"doing", s.Doing()}, {"hearing", s.Hearing()}, {"clock", s.Timing()}, {"thru", thru},
		{"notes", fmt.Sprintf("%d in, %d out, %d sounding", s.NotesIn, s.NotesOut, s.Sounding)},
	}
	if s.Late.Notes > 0 {
		facts = append(facts, Fact{"late", s.Late.String()})
	}
	if len(s.Bindings) > 0 {
		learned := make([]string, len(s.Bindings))
		for i, b := range s.Bindings {
			learned[i] = fmt.Sprintf("%s on %s", b.Target, b.Control)
		}
		facts = append(facts, Fact{"learned", strings.Join(learned, ", ")})
	}
	for _, problem := range s.Problems() {
		facts = append(facts, Fact{Problem, problem})
	}
	return facts
}
