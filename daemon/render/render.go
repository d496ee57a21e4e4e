// Package render plays files through the engine on a virtual clock, and reharmonises whole files.
package render

import (
	"fmt"
	"slices"
	"time"

	"continuo/configs"
	"continuo/daemon/clock/rebeat"
	"continuo/daemon/engine"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// Performance is what the engine did.
type Performance struct {
	Played  []music.Event
	Reports []engine.Report
}

// Play keeps a message.
func (p *Performance) Play(e music.Event, _ engine.Source) bool {
	p.Played = append(p.Played, e)
	return true
}

// Report keeps a report, unless it only concerns the future.
func (p *Performance) Report(r engine.Report) {
	if r.Kind != engine.Planned {
		p.Reports = append(p.Reports, r)
	}
}

// Perform plays a file to the engine as a DAW would, and goes on until the
// engine has finished. The file gives the beat and the metre, unless it was not
// played to a click or the settings say otherwise.
func Perform(file *midifile.File, mind *engine.Mind, settings configs.Settings) (*Performance, error) {
	p, messages := &Performance{}, file.Messages()
	d := daw{file: file, settings: settings, clocked: settings.Clock == configs.ClockMIDI}
	if settings.Clock == configs.ClockAuto {
		d.clocked = !rebeat.Free(file.Piece("").Notes)
	}
	if d.clocked {
		d.settings.Clock = configs.ClockAuto
		if settings.Metre == music.CommonTime {
			d.signatures = file.TimeSignatures()
		}
	}
	d.engine = engine.New(mind, d.settings, p)
	d.engine.Quiet = true
	d.engine.SetHardware(true)
	var end time.Duration
	for _, m := range messages {
		if end = m.At; m.HasChannel() || m.Status == music.StatusSysex {
			d.rollTo(m.At)
			d.engine.Receive(m.Event)
		}
	}
	if d.engine.Status().Held != (music.Keys{}) {
		end = max(end, file.Time(file.End()))
		d.rollTo(end)
		d.engine.InputLost(end)
	}
	for limit := end + time.Hour; end < limit && d.engine.Busy(); {
		end += 100 * time.Millisecond
		d.rollTo(end)
		d.engine.Advance(end)
	}
	d.engine.Panic(end)
	if i := slices.IndexFunc(p.Reports, func(r engine.Report) bool { return r.Kind == engine.Faulted }); i >= 0 {
		return nil, fmt.Errorf("the model failed: %v", p.Reports[i].Fault)
	}
	return p, nil
}

// daw is the transport that a file stands for.
type daw struct {
	file       *midifile.File
	engine     *engine.Engine
	settings   configs.Settings
	clocked    bool
	signatures []midifile.TimeSignature
	next       music.Beats
}

// rollTo reports the position up to a time: on every step, but no oftener than a real host would.
func (d *daw) rollTo(now time.Duration) {
	for d.clocked {
		tick := d.file.TickOf(d.next)
		at := d.file.Time(tick)
		if at > now {
			return
		}
		for ; len(d.signatures) > 0 && d.signatures[0].Tick <= tick; d.signatures = d.signatures[1:] {
			d.settings.Metre = d.signatures[0].Metre
			d.engine.Configure(at, d.settings)
		}
		d.engine.Transport(at, true, d.file.Beats(tick), d.file.Tempo(tick))
		soonest := d.file.Beats(d.file.TickAt(at + 10*time.Millisecond))
		d.next = max(d.next.Step()+1, soonest.Step()).Beats()
	}
}

// File lays what was played over the input's ticks and tempo map, with a track for each channel.
func (p *Performance) File(input *midifile.File) *midifile.File {
	var byChannel [music.Channels]midifile.Part
	for _, e := range p.Played {
		ch := music.Channel(0)
		if e.HasChannel() {
			ch = e.Channel()
		}
		byChannel[ch].Name = fmt.Sprint("Channel ", ch+1)
		byChannel[ch].Events = append(byChannel[ch].Events, e)
	}
	return input.WithParts(slices.DeleteFunc(byChannel[:], func(part midifile.Part) bool { return len(part.Events) == 0 })...)
}

// Delays returns, in order, how long each of the input's chords waited from its
// first key to its first sound, and from its last key until all of it had
// sounded. A chord is three or more notes with no gap over 30 ms.
func (p *Performance) Delays(input *midifile.File) (first, whole []time.Duration) {
	const gap = 30 * time.Millisecond
	var struck, sounded []time.Duration
	for _, m := range input.Messages() {
		if m.StartsNote() {
			struck = append(struck, m.At)
		}
	}
	for _, e := range p.Played {
		if e.StartsNote() {
			sounded = append(sounded, e.At)
		}
	}
	for from, to := 0, 1; from < len(struck); from, to = to, to+1 {
		for to < len(struck) && struck[to]-struck[to-1] <= gap {
			to++
		}
		earliest, _ := slices.BinarySearch(sounded, struck[from])
		latest, _ := slices.BinarySearch(sounded, struck[to-1]+gap+1)
		if to-from >= 3 && latest > earliest {
			first, whole = append(first, sounded[earliest]-struck[from]), append(whole, max(sounded[latest-1]-struck[to-1], 0))
		}
	}
	slices.Sort(first)
	slices.Sort(whole)
	return first, whole
}
