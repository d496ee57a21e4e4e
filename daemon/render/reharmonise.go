package render

import (
	"slices"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/model/harmony"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// Reharmonise transforms a file's whole path, looking ahead. Only pitches
// change: every track, tick, velocity, controller, drum and meta event stays.
func Reharmonise(input *midifile.File, mind *engine.Mind, settings configs.Settings) (*midifile.File, []harmony.Change) {
	output := *input
	output.Tracks = slices.Clone(input.Tracks)
	if settings.Amount == 0 {
		return &output, nil
	}
	type place struct {
		track int
		midifile.Event
	}
	var all []place
	for t, track := range input.Tracks {
		output.Tracks[t].Events = make([]midifile.Event, 0, len(track.Events))
		for _, e := range track.Events {
			all = append(all, place{t, e})
		}
	}
	slices.SortStableFunc(all, func(a, b place) int { return int(a.Tick - b.Tick) })
	events := make([]music.Event, len(all))
	for i, e := range all {
		if events[i].At = input.Time(e.Tick); e.HasChannel() && e.Channel() != music.DrumChannel {
			events[i].Message = e.Message
		}
	}
	plays, changes := harmony.Whole(events, mind.Network, mind.Space, settings.Recipe(), settings.Style, settings.Gather)

	parts := map[[2]int]*part{}
	for i, e := range all {
		track := &output.Tracks[e.track]
		if m := events[i]; !m.StartsNote() && !m.EndsNote() && m.Kind() != music.StatusKeyPressure {
			track.Events = append(track.Events, e.Event)
			continue
		}
		id := [2]int{e.track, int(e.Channel())}
		if parts[id] == nil {
			parts[id] = &part{track: track, channel: e.Channel(), open: map[music.Pitch][]music.Keys{}}
		}
		parts[id].write(e.Event, plays[i])
	}
	for t := range output.Tracks {
		for ch := range music.Channels {
			if p := parts[[2]int{t, ch}]; p != nil {
				p.finish()
			}
		}
	}
	return &output, changes
}

// part rewrites one channel of one track, in which two keys may now share a pitch.
type part struct {
	track    *midifile.Track
	channel  music.Channel
	open     map[music.Pitch][]music.Keys // what each press that has not ended plays, oldest first
	holders  [128]int
	struckAt [128]midifile.Tick
}

func (p *part) emit(e midifile.Event, as music.Pitch) {
	e.Data1 = byte(as)
	p.track.Events = append(p.track.Events, e)
}

func (p *part) write(e midifile.Event, plays music.Keys) {
	presses := p.open[e.Pitch()]
	switch {
	case e.StartsNote():
		p.open[e.Pitch()] = append(presses, plays)
		for as := range plays.All() {
			if p.holders[as]++; p.holders[as] > 1 {
				if p.struckAt[as] == e.Tick {
					continue
				}
				p.emit(midifile.Event{Tick: e.Tick, Message: music.NoteOff(p.channel, as)}, as)
			}
			p.struckAt[as] = e.Tick
			p.emit(e, as)
		}
	case len(presses) == 0:
	case e.EndsNote():
		p.open[e.Pitch()] = presses[1:]
		for as := range presses[0].All() {
			if p.holders[as]--; p.holders[as] == 0 {
				p.emit(e, as)
			}
		}
	default:
		for as := range presses[0].All() {
			p.emit(e, as)
		}
	}
}

// finish ends the notes that the input left on.
func (p *part) finish() {
	for as, holders := range p.holders {
		if holders > 0 {
			p.emit(midifile.Event{Tick: p.track.End, Message: music.NoteOff(p.channel, 0)}, music.Pitch(as))
		}
	}
}
