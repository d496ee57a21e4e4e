package harmony

import "continuo/model/music"

// voicer bends the keys of one passage onto another chord, each by as little as
// it can. A key struck again is bent the same way, so that figures keep their shape.
type voicer struct {
	from, to music.Chord
	bent     [128]music.Keys
	known    music.Keys
	heard    music.Classes // what the player has struck of from
	covered  music.Classes // what has been played of to
	bass     music.Pitch   // as played, or 0
}

func (v *voicer) start(from, to music.Chord) {
	v.from, v.to, v.known, v.heard, v.covered, v.bass = from, to, music.Keys{}, 0, 0, 0
}

// batch is keys to be voiced together.
type batch struct {
	keys    music.Keys  // to be bent
	fixed   music.Keys  // struck with them, and sounding as they are
	playing music.Keys  // still sounding from before
	lowest  music.Pitch // of all that the player has sounding
	ceiling music.Pitch // the melody, which bent notes stay under
}

// voice decides what each key of the batch plays.
func (v *voicer) voice(b batch, limits music.Limits) {
	v.heard |= b.keys.Or(b.fixed).Classes() & v.from.Tones()
	taken, fresh := b.fixed.Or(b.playing), b.keys.Minus(v.known)
	for p := range b.keys.And(v.known).All() {
		if v.bent[p].Highest() >= b.ceiling && p < b.ceiling {
			fresh = fresh.With(p)
		} else {
			taken = taken.Or(v.bent[p])
		}
	}
	v.known, v.covered = v.known.Or(fresh), v.covered|taken.Classes()
	if b.fixed.Has(b.lowest) {
		v.bass = b.lowest
	}
	play := func(p, as music.Pitch) {
		v.bent[p], taken, v.covered = music.KeysOf(as), taken.With(as), v.covered.With(as.Class())
	}
	movable := fresh
	for p := range fresh.All() { // the bass and the common tones first, since the rest must find room among them
		switch isBass := p.Class() == v.from.Bass && (p == b.lowest || p == b.lowest+12 && p < 55); {
		case v.from == v.to:
			play(p, p)
		case isBass:
			as := v.newBass(p, b)
			play(p, as)
			if p == b.lowest {
				v.bass = as
			}
			movable = movable.Without(p)
		case v.to.Tones().Has(p.Class()) && p > v.bass && !taken.Has(p):
			play(p, p)
		default:
			continue
		}
		fresh = fresh.Without(p)
	}
	for p := range fresh.All() {
		play(p, v.bend(p, taken, b.ceiling))
	}
	if v.from != v.to && v.heard.Count() >= min(3, v.from.Tones().Count()) && !movable.Empty() {
		v.fill(movable, taken, b)
	}
	v.limit(b, limits)
}

// newBass goes to the nearest pitch of the new bass that stays under the other voices.
func (v *voicer) newBass(p music.Pitch, b batch) music.Pitch {
	as := v.to.Bass.Nearest(p)
	if above := b.keys.Or(b.fixed).Above(p).Lowest(); as > p && as >= min(above, b.ceiling)-1 || as > 127 {
		as -= 12
	}
	if as < min(p, 24) {
		as += 12
	}
	return as
}

// bend finds a key the nearest tone of the new chord, preferring one that is missing.
func (v *voicer) bend(p music.Pitch, taken music.Keys, ceiling music.Pitch) music.Pitch {
	tones := v.to.Tones()
	if !v.from.Tones().Has(p.Class()) && !(tones &^ v.from.Tones()).Neighbours().Has(p.Class()) && p > v.bass {
		return p // a passing note that still passes
	}
	best, least := p, 1000
	for as := range tones.Keys().And(music.Span(p-7, p+7)).All() {
		cost := 2 * int(max(as-p, p-as))
		if v.covered.Has(as.Class()) {
			cost += 3
		}
		if taken.Has(as) {
			cost += 8
		}
		if as >= ceiling && p < ceiling || as < v.bass {
			cost += 100
		}
		if muddy(as, taken) {
			cost += 5
		}
		if cost < least {
			best, least = as, cost
		}
	}
	return best
}

// muddy reports a pitch too close to a low one.
func muddy(p music.Pitch, others music.Keys) bool {
	return p < 50 && !others.Without(p).And(music.Span(p-4, p+4)).Empty()
}

// fill gives the new chord the tones that it still lacks: by moving a doubled note, or else adding one.
func (v *voicer) fill(movable, taken music.Keys, b batch) {
	missing := v.to.Tones() &^ v.covered
	if v.to.Tones().Count() > 3 && v.to.Quality.Tones().Has(7) {
		missing &^= music.ClassesOf(7).Up(int(v.to.Root))
	}
	for tone := range missing.All() {
		carrier, as, replace := v.placeFor(tone, movable, taken, b.ceiling)
		if bassKey := b.lowest; as < 0 && b.keys.Has(bassKey) && v.bass >= 48 {
			// No room between bass and melody: open the voicing by dropping the bass an octave.
			taken, v.bass = taken.Without(v.bass).With(v.bass-12), v.bass-12
			v.bent[bassKey] = music.KeysOf(v.bass)
			carrier, as, replace = v.placeFor(tone, movable, taken, b.ceiling)
		}
		if as < 0 {
			continue
		}
		if replace {
			taken, v.bent[carrier] = taken.Minus(v.bent[carrier]), music.Keys{}
		}
		v.bent[carrier], taken, v.covered = v.bent[carrier].With(as), taken.With(as), v.covered.With(tone)
	}
}

// placeFor finds the key that should carry a tone, and the pitch for it, which is -1 if there is no room.
func (v *voicer) placeFor(tone music.Class, movable, taken music.Keys, ceiling music.Pitch) (carrier, as music.Pitch, replace bool) {
	as = -1
	least := 1000
	for p := range movable.All() {
		now := v.bent[p].Highest()
		doubled := v.bent[p].Count() == 1 && taken.Without(now).Classes().Has(now.Class())
		near := tone.Nearest(now)
		for _, option := range [...]music.Pitch{near, near - 12, near + 12} {
			distance := int(max(option-now, now-option))
			moves := doubled && distance <= 4
			if option <= v.bass || option >= min(ceiling, 128) || muddy(option, taken) {
				continue
			}
			cost := distance
			if !moves {
				cost += 5
			}
			if option == ceiling-1 {
				cost += 8
			}
			if cost < least {
				carrier, as, replace, least = p, option, moves, cost
			}
		}
	}
	return carrier, as, replace
}

// limit holds what the batch plays to the key, the range and the number of voices, favouring the bass and then the top.
func (v *voicer) limit(b batch, limits music.Limits) {
	sounding := b.playing.Or(b.fixed)
	for rest, p := b.keys, b.keys.Lowest(); !rest.Empty(); p = rest.Highest() {
		var allowed music.Keys
		for as := range v.bent[p].All() {
			if fitted, ok := limits.Fit(as); ok && (sounding.Has(fitted) || !limits.Full(sounding.Count())) {
				allowed, sounding = allowed.With(fitted), sounding.With(fitted)
			}
		}
		if rest = rest.Without(p); allowed != v.bent[p] {
			v.bent[p], v.known = allowed, v.known.Without(p)
		}
	}
}
