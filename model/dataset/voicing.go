package dataset

import (
	"continuo/model/ear"
	"continuo/model/music"
)

// voicer chooses one player's way of voicing chords, since labels are all close and in root position.
func (t take) voicer() func(ear.Span) music.Keys {
	hand := music.Pitch(52 + t.random.IntN(10))
	foot := music.Pitch(33 + t.random.IntN(9))
	rootless := 0.1
	if t.Style == music.Jazz {
		rootless = 1.5
	}
	ways := []func(ear.Span, music.Chord) music.Keys{
		func(s ear.Span, _ music.Chord) music.Keys { return s.Keys },
		func(_ ear.Span, c music.Chord) music.Keys { return c.Voicing() },
		func(_ ear.Span, c music.Chord) music.Keys { // one hand, from the root
			return c.Tones().From(music.Pitch(c.Root).Within(hand, hand+11))
		},
		func(_ ear.Span, c music.Chord) music.Keys { // one hand, in the nearest inversion
			return c.Tones().From(hand)
		},
		func(_ ear.Span, c music.Chord) music.Keys { // two hands
			bass := music.Pitch(c.Bass).Within(foot, foot+11)
			keys := c.Tones().From(hand + music.Pitch(t.random.IntN(5))).With(bass)
			if foot < 37 {
				keys = keys.With(bass + 12)
			}
			return keys
		},
		func(_ ear.Span, c music.Chord) music.Keys { return spread(c, foot+3) },
		func(_ ear.Span, c music.Chord) music.Keys { // bass and a rootless hand
			return withoutRoot(c).From(hand).With(music.Pitch(c.Bass).Within(foot, foot+11))
		},
		func(_ ear.Span, c music.Chord) music.Keys { return withoutRoot(c).From(hand - 2) },
	}
	way := ways[pick(t.random, 2.5, 2.5, 2, 1, 2, 1, rootless, rootless)]
	return func(s ear.Span) music.Keys { return way(s, s.Chord) }
}

// spread opens a chord out: the bass, the fifth or seventh above it, and the rest from the tenth up.
func spread(c music.Chord, low music.Pitch) music.Keys {
	bass := music.Pitch(c.Bass).Within(low, low+11)
	upper := c.Tones().From(bass + 1).Without(bass + 12)
	second := upper.Highest()
	return upper.Without(second).Up(12).With(second).With(bass).With(bass + 24)
}

// withoutRoot trades a seventh or sixth chord's root for its ninth, as jazz pianists do.
func withoutRoot(c music.Chord) music.Classes {
	tones := c.Quality.Tones()
	switch c.Quality.Basic() {
	case music.Dominant7, music.Major7, music.Minor7, music.Sixth, music.Minor6:
		if tones &^= music.ClassesOf(0); tones.Count() < 4 {
			tones = tones.With(2)
		}
	}
	return tones.Up(int(c.Root))
}

// comping plays the harmony as block chords, struck at each change and at one steady rate.
func (t take) comping() (notes []music.Note) {
	voice, rate := t.voicer(), pick(t.random, 5, 2, 2)
	for _, span := range t.Harmony() {
		keys, from := voice(span), span.From
		for to := from + 1; to <= span.To; to++ {
			place := t.Place(to)
			if again := []bool{place.Downbeat(), place.Strong(), place.OnPulse()}; to < span.To && !again[rate] {
				continue
			}
			for p := range keys.All() {
				notes = append(notes, music.Note{Start: from.Beats(), End: to.Beats(), Pitch: p})
			}
			from = to
		}
	}
	return notes
}
