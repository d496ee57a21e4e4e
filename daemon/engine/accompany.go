package engine

import (
	"math/rand/v2"
	"time"

	"continuo/configs"
	"continuo/model/backing"
	"continuo/model/ear"
	"continuo/model/music"
)

const (
	silentBars = 2
	// listenFor lets a sequenced note on the beat be heard before the beat's chord is chosen.
	listenFor = 1500 * time.Microsecond
	// lockedSteps is how much of a song lock remembers: 128 bars of 4/4.
	lockedSteps = 2048
)

// accompanist is accompany mode.
type accompanist struct {
	active  bool
	chord   music.Chord
	playing bool
	changed bool // the chord has yet to be struck
	since   music.Step
	next    music.Step // the first step that has not been played
	voices  voices
	bass    music.Pitch

	lowest       float32 // of the player's recent notes
	lastSound    music.Step
	followed     music.Classes
	followsUntil music.Step // the player gives the chords until then
	rootless     float32    // how used the player is to leaving the root out

	source rand.PCG
	random *rand.Rand
	passes [lockedSteps]struct {
		chord music.Chord
		roll  uint64 // counted from 1
	}
}

func (a *accompanist) prepare() { a.random = rand.New(&a.source) }

func (a *accompanist) forget() {
	a.rootless, a.followsUntil = 0, 0
	clear(a.passes[:])
}

// hush ends the notes; the next beat strikes them again.
func (a *accompanist) hush(e *Engine) {
	a.voices.keep(e, e.now, music.Keys{})
	a.changed = true
}

func (a *accompanist) stop(e *Engine) {
	a.hush(e)
	a.active, a.playing = false, false
}

// playerStruck follows a chord of the player's at once, and with no pulse, the melody's onsets too.
func (a *accompanist) playerStruck(e *Engine, g ear.Group) {
	if e.settings.Mode != configs.Accompany || e.halted() {
		return
	}
	step, low := e.clock.BeatAt(g.First).Step(), float32(g.Keys.Lowest())
	if !a.active {
		a.active, a.lowest, a.next = true, low, step
	}
	a.lastSound, a.lowest = step, min(a.lowest+0.3, low)
	at, place, following := e.replyTime(g), e.clock.Place(step), step < a.followsUntil
	switch harmony := g.Sounding; {
	case harmony.Classes().Count() >= 3 && (g.Keys.Count() >= 3 || following && !g.Keys.Minus(g.Melody).Empty()):
		if top := harmony.Highest(); harmony.Count() > 3 && top-harmony.Without(top).Highest() > 5 {
			harmony = harmony.Without(top) // a tune above the chord
		}
		a.follow(e, at, harmony, step, place)
	case following:
	case place.Pulse == 0 && (!a.playing || step-a.since >= 3):
		if a.choose(e, step, place, g.Keys); a.changed || step-a.since >= e.settings.Metre.Bar() {
			a.since = step
			a.strike(e, at, backing.Stroke{Bass: a.chord.Bass, HasBass: true, HasChords: true}, place)
		}
	}
}

func (a *accompanist) follow(e *Engine, at time.Duration, keys music.Keys, step music.Step, place music.Place) {
	habit := 0.25 + a.rootless
	if e.settings.Style == music.Jazz {
		habit += 1.5
	}
	chord, rootless := backing.Recognise(keys, e.mind.changes.Names(), habit)
	if a.playing && step < a.followsUntil && keys.Classes() == a.followed {
		chord = a.chord
	} else if a.rootless *= 0.75; rootless {
		a.rootless += 0.75
	}
	if keys.Lowest() >= 48 {
		chord.Bass = chord.Root // an inversion in one hand asks for no other bass
	}
	a.followed, a.followsUntil = keys.Classes(), step+silentBars*e.settings.Metre.Bar()+1
	a.take(e, chord, step)
	if a.changed || place.Downbeat() && a.next <= step {
		a.strike(e, at, backing.Stroke{Bass: chord.Bass, HasBass: true, HasChords: true}, place)
		a.next = max(a.next, step+1)
	}
}

// rooted adds the root that the bass is supplying to a chord of the player's.
func (a *accompanist) rooted(keys music.Keys) music.Keys {
	if a.playing && keys.Classes() == a.followed && !a.followed.Has(a.chord.Root) {
		return keys.With(backing.Bass(a.chord.Root, keys.Lowest()))
	}
	return keys
}

func (a *accompanist) take(e *Engine, chord music.Chord, step music.Step) {
	if !a.playing || chord != a.chord {
		a.chord, a.playing, a.changed, a.since = chord, true, true, step
		e.report(Report{Kind: Accompanied, Chord: chord, Keys: chord.Voicing()})
	}
}

func (a *accompanist) choose(e *Engine, step music.Step, place music.Place, struck music.Keys) {
	l, s := &e.listener, &e.settings
	pass := &a.passes[e.clock.Position(step).Mod(lockedSteps)]
	switch open := a.playing && a.chord.Quality == music.Fifth; {
	case s.Lock && e.clock.State().Locked && pass.roll == e.rolls+1:
		a.take(e, pass.chord, step)
	case l.classes.Count() == 1 && l.chords == 0 && !s.Limits.InKey:
		// One note does not tell the key. A third over it would be a guess, but its fifth is nearly always in the scale.
		a.take(e, music.RootPosition(l.classes.From(0).Lowest().Class(), music.Fifth), step)
	case !open || mayBeStrong(place):
		a.source.Seed(s.Seed, e.rolls<<32+uint64(step))
		a.take(e, backing.Choose(&backing.Moment{
			Names: e.present().Names(), Place: place, Struck: struck, Held: l.ear.Sounding().Minus(struck),
			Current: a.chord, Playing: a.playing && !open, Age: step - a.since, Key: s.Limits.KeyOr(l.quickKey.Key()), Scale: s.Limits.Scale(),
			Surprise: float32(s.Adventure * s.Adventure * s.Adventure * 2), Random: a.random,
		}), step)
	}
	pass.chord, pass.roll = a.chord, e.rolls+1
}

func (a *accompanist) beatDue(e *Engine) time.Duration {
	if !a.active || e.stopAt != Never {
		return Never
	}
	if missed := e.now - e.lasting(0.125); e.clock.Due(a.next) < missed {
		a.next = e.firstDue(missed)
	}
	a.next = e.nextPulse(a.next)
	if a.next < a.followsUntil && mayBeStrong(e.clock.Place(a.next)) {
		return e.clock.Due(a.next) + min(e.settings.Gather+10*time.Millisecond, e.lasting(0.1)) // the player's chord may be on its way
	}
	return e.clock.Due(a.next) + listenFor
}

// mayBeStrong counts every beat as strong while the downbeat is unknown.
func mayBeStrong(place music.Place) bool { return place.Bar == 0 || place.Strong() }

func (a *accompanist) playBeat(e *Engine) {
	step, place, at := a.next, e.clock.Place(a.next), e.now
	if a.next++; !e.hands.fingers().Empty() && e.listener.awake {
		a.lastSound = step
	}
	if due := e.clock.Due(step); at <= due+listenFor {
		at = due
	}
	silence, bar := step-a.lastSound, e.settings.Metre.Bar()
	if silence > silentBars*bar || e.halted() {
		a.voices.keep(e, at, music.Keys{})
		a.stop(e)
		return
	}
	if place.Pulse == 0 {
		return
	}
	switch following := step < a.followsUntil; {
	case following && mayBeStrong(place) && !a.changed && e.settings.Style != music.Jazz:
		return // struck now it would be late, so the bass holds
	case following:
	case silence <= bar:
		a.choose(e, step, place, e.listener.openFrame().Struck)
	case mayBeStrong(place):
		a.take(e, e.Key().Chord(), step) // the tune is over, so come home
	}
	a.strike(e, at, backing.Pattern(e.settings.Style, a.chord, place, a.changed), place)
}

func (a *accompanist) strike(e *Engine, at time.Duration, stroke backing.Stroke, place music.Place) {
	s, player := &e.settings, music.Pitch(a.lowest)
	following := a.lastSound < a.followsUntil
	hasBass, hasChords := s.Parts != configs.PartsChords, s.Parts == configs.PartsChords || s.Parts == configs.PartsBoth && !following
	var sounding, struck music.Keys
	if hasBass {
		if stroke.HasBass {
			a.bass, _ = s.Limits.Fit(backing.Bass(stroke.Bass, player))
			struck = music.KeysOf(a.bass)
		}
		sounding = music.KeysOf(a.bass).And(s.Limits.Keys())
	}
	if hasChords {
		upper := backing.Upper(a.chord, player, hasBass)
		for p := range upper.Minus(e.listener.ear.Held()).All() {
			if p, ok := s.Limits.Fit(p); ok && !s.Limits.Full(sounding.Count()) && (!hasBass || p != a.bass) {
				if sounding = sounding.With(p); stroke.HasChords {
					struck = struck.With(p)
				}
			}
		}
	}
	a.changed, struck = false, struck.And(sounding)
	a.voices.keep(e, at, sounding.Minus(struck))
	for p := range struck.All() {
		loudness := float32(0.75)
		if hasBass && p == a.bass {
			loudness = 0.9
		}
		a.voices.strike(e, at, p, e.listener.touch.Velocity(true, place, loudness))
	}
}
