package configs

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"continuo/model"
	"continuo/model/harmony"
	"continuo/model/music"
)

// This file completes the rows whose values have a grammar of their own.

func seed(r Setting) *Setting {
	r.Kind, r.Max, r.Accepts = Whole, math.MaxInt32, "a whole number from 0"
	keptIn(&r, func(s *Settings) *uint64 { return &s.Seed })
	r.number = func(s *Settings) float64 { return float64(s.Seed) }
	r.format = func(s *Settings) string { return strconv.FormatUint(s.Seed, 10) }
	r.turn = func(s *Settings, knob float64) { s.Seed = uint64(step(knob, 128)) }
	r.press = func(s *Settings) { s.Seed++ }
	r.parse = func(s *Settings, text string) bool {
		n, err := strconv.ParseUint(text, 10, 64)
		s.Seed = n
		return err == nil
	}
	return &r
}

// pitch also takes a note's name. After a knob has moved, turned restores the settings' invariants.
func pitch(r Setting, field func(*Settings) *music.Pitch, turned func(*Settings)) *Setting {
	r.Kind, r.Max = Whole, 127
	row := number(r, 1, field)
	row.Accepts += ", or a note such as C4"
	parse, turn := row.parse, row.turn
	row.parse = func(s *Settings, text string) bool {
		if p, err := music.ParsePitch(text); err == nil {
			text = strconv.Itoa(int(p))
		}
		return parse(s, text)
	}
	row.turn = func(s *Settings, knob float64) {
		turn(s, knob)
		turned(s)
	}
	return row
}

// words splits at white space and at any of the marks.
func words(text, marks string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(marks, c) })
}

func transform(r Setting) *Setting {
	r.Kind, r.Choices = Text, harmony.TransformNames[1:]
	r.Accepts = fmt.Sprintf("%s, or up to %d of them joined by +", strings.Join(r.Choices, ", "), len(harmony.Chain{}))
	keptIn(&r, func(s *Settings) *harmony.Chain { return &s.Transform })
	r.turn = func(s *Settings, knob float64) {
		s.Transform = harmony.Chain{harmony.Transform(1 + step(knob, len(r.Choices)))}
	}
	r.press = func(s *Settings) { s.Transform = harmony.Chain{s.Transform[0]%harmony.Transform(len(r.Choices)) + 1} }
	r.format = func(s *Settings) string {
		var names []string
		for _, t := range s.Transform {
			if t != harmony.None {
				names = append(names, harmony.TransformNames[t])
			}
		}
		return strings.Join(names, "+")
	}
	r.parse = func(s *Settings, text string) bool {
		names := words(text, "+,")
		s.Transform = harmony.Chain{}
		for i, name := range names {
			t, ok := pick(r.Choices, name)
			if !ok || i == len(s.Transform) {
				return false
			}
			s.Transform[i] = harmony.Transform(1 + t)
		}
		return len(names) > 0
	}
	return &r
}

func target(r Setting) *Setting {
	const tonic = "tonic"
	r.Kind, r.Choices, r.Accepts = Text, []string{tonic}, "tonic, or a chord such as F#m7"
	for i := range 24 {
		r.Choices = append(r.Choices, triadAt(i).String())
	}
	r.copy = func(to, from *Settings) { to.Target, to.HasTarget = from.Target, from.HasTarget }
	r.differs = func(a, b *Settings) bool { return a.Target != b.Target || a.HasTarget != b.HasTarget }
	r.turn = func(s *Settings, knob float64) {
		i := step(knob, len(r.Choices))
		s.Target, s.HasTarget = triadAt(max(i-1, 0)), i > 0
	}
	r.format = func(s *Settings) string {
		if !s.HasTarget {
			return tonic
		}
		return s.Target.String()
	}
	r.parse = func(s *Settings, text string) bool {
		if word := Spelling(text); word == tonic || word == "auto" {
			s.Target, s.HasTarget = music.Chord{}, false
			return true
		}
		chord, err := music.ParseChord(text)
		s.Target, s.HasTarget = chord, true
		return err == nil
	}
	return &r
}

// keyAt counts through the major keys from C, and then the minor ones.
func keyAt(i int) music.Key { return music.Key{Tonic: music.Class(i % 12), Minor: i >= 12} }

func triadAt(i int) music.Chord {
	if k := keyAt(i); k.Minor {
		return music.RootPosition(k.Tonic, music.Minor)
	}
	return music.RootPosition(music.Class(i), music.Major)
}

func key(r Setting) *Setting {
	const free = "free"
	r.Kind, r.Choices, r.Accepts = Text, []string{free}, "free, or a key such as Eb major"
	for i := range 24 {
		r.Choices = append(r.Choices, keyAt(i).String())
	}
	r.copy = func(to, from *Settings) { to.Limits.Key, to.Limits.InKey = from.Limits.Key, from.Limits.InKey }
	r.differs = func(a, b *Settings) bool { return a.Limits.Key != b.Limits.Key || a.Limits.InKey != b.Limits.InKey }
	r.turn = func(s *Settings, knob float64) {
		i := step(knob, len(r.Choices))
		s.Limits.Key, s.Limits.InKey = keyAt(max(i-1, 0)), i > 0
	}
	r.format = func(s *Settings) string {
		if !s.Limits.InKey {
			return free
		}
		return s.Limits.Key.String()
	}
	r.parse = func(s *Settings, text string) bool {
		switch Spelling(text) {
		case free, "auto", "off", "none":
			s.Limits.Key, s.Limits.InKey = music.Key{}, false
			return true
		}
		k, err := music.ParseKey(text)
		s.Limits.Key, s.Limits.InKey = k, true
		return err == nil
	}
	return &r
}

func metre(r Setting) *Setting {
	var usual []music.Metre
	for _, m := range [][2]int{{2, 4}, {3, 4}, {4, 4}, {5, 4}, {6, 8}, {7, 8}, {9, 8}, {12, 8}} {
		usual = append(usual, music.Metre{Count: m[0], Unit: m[1]})
		r.Choices = append(r.Choices, usual[len(usual)-1].String())
	}
	r.Kind, r.Accepts = Text, "a time signature such as 3/4 or 6/8"
	keptIn(&r, func(s *Settings) *music.Metre { return &s.Metre })
	r.turn = func(s *Settings, knob float64) { s.Metre = usual[step(knob, len(usual))] }
	r.format = func(s *Settings) string { return s.Metre.String() }
	r.parse = func(s *Settings, text string) bool {
		m, err := music.ParseMetre(text)
		s.Metre = m
		return err == nil
	}
	return &r
}

// Farthest bounds each coordinate of a point in the chord space, so that squared distances stay finite.
const Farthest = 1e6

// vector has no knob of its own: amount scales it.
func vector(r Setting) *Setting {
	const none = "none"
	r.Kind, r.Min, r.Max, r.Zero = Numbers, -Farthest, Farthest, none
	r.Accepts = fmt.Sprintf("none, or %d numbers", model.Dimensions)
	keptIn(&r, func(s *Settings) *model.Point { return &s.Vector })
	r.turn = func(*Settings, float64) {}
	r.format = func(s *Settings) string {
		if s.Vector == (model.Point{}) {
			return none
		}
		numbers := make([]string, len(s.Vector))
		for i, x := range s.Vector {
			numbers[i] = strconv.FormatFloat(float64(x), 'g', -1, 32)
		}
		return strings.Join(numbers, " ")
	}
	r.parse = func(s *Settings, text string) bool {
		s.Vector = model.Point{}
		numbers := words(text, ",[]")
		if len(numbers) != len(s.Vector) {
			return Spelling(text) == none
		}
		for i, number := range numbers {
			x, err := strconv.ParseFloat(number, 32)
			if err != nil || !(math.Abs(x) <= Farthest) {
				return false
			}
			s.Vector[i] = float32(x)
		}
		return true
	}
	return &r
}
