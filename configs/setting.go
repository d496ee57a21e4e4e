package configs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind says which control suits a setting.
type Kind uint8

const (
	// Choice is one of Choices, by name or by position from 0.
	Choice Kind = iota
	// Number lies from Min to Max.
	Number
	// Whole is a whole number from Min to Max.
	Whole
	// Text has a grammar of its own; Choices holds its usual values.
	Text
	// Numbers is a point in the chord space, each from Min to Max.
	Numbers
)

func (k Kind) String() string { return [...]string{"choice", "number", "whole", "text", "numbers"}[k] }

// MarshalText implements encoding.TextMarshaler.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Setting is one row of the Table.
type Setting struct {
	Name    string   `json:"name"`
	Group   string   `json:"group"`
	Help    string   `json:"help"`
	Kind    Kind     `json:"kind"`
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Unit    string   `json:"unit,omitempty"`
	Zero    string   `json:"zero,omitempty"` // for a number, the word that 0 stands for, such as "auto"
	Choices []string `json:"choices,omitempty"`
	Accepts string   `json:"accepts"` // the legal values, in words
	Default string   `json:"default"`
	// Setup marks what belongs to the rig or the song, which a preset leaves alone unless it names it.
	Setup bool `json:"setup"`

	bit     uint64
	parse   func(s *Settings, text string) bool
	format  func(s *Settings) string
	number  func(s *Settings) float64 // nil unless a Number or Whole
	turn    func(s *Settings, knob float64)
	press   func(s *Settings) // nil unless a button can step through the values
	copy    func(to, from *Settings)
	differs func(a, b *Settings) bool
}

// Format returns the row's value as Set reads it.
func (r *Setting) Format(s *Settings) string { return r.format(s) }

// Number returns the value of a Number or Whole row, and reports whether to show it as one:
// a number that has a word (Zero), or that no int32 holds, is shown by Format.
func (r *Setting) Number(s *Settings) (x float64, shown bool) {
	if r.number == nil {
		return 0, false
	}
	x = r.number(s)
	return x, (x != 0 || r.Zero == "") && x <= math.MaxInt32
}

// Turn sets the row from a knob between 0 and 1. It does not allocate.
func (r *Setting) Turn(s *Settings, knob float64) {
	if !(knob > 0) {
		knob = 0
	}
	r.turn(s, min(knob, 1))
}

// Steps reports whether Press does anything.
func (r *Setting) Steps() bool { return r.press != nil }

// Press moves a row that Steps to its next value. It does not allocate.
func (r *Setting) Press(s *Settings) {
	if r.Steps() {
		r.press(s)
	}
}

// Differs reports whether the row has different values in a and b.
func (r *Setting) Differs(a, b *Settings) bool { return r.differs(a, b) }

func (r *Setting) read(s *Settings, text string) error {
	text = strings.TrimSpace(text)
	if r.parse(s, text) {
		return nil
	}
	return fmt.Errorf("%s cannot be %s: it takes %s%s", r.Name, Quote(text), r.Accepts, DidYouMean(text, r.Choices))
}

// step returns which of n equal parts of its travel a knob is in.
func step(knob float64, n int) int { return min(int(knob*float64(n)), n-1) }

// keptIn says which field holds a row's value.
func keptIn[T comparable](r *Setting, field func(*Settings) *T) {
	r.copy = func(to, from *Settings) { *field(to) = *field(from) }
	r.differs = func(a, b *Settings) bool { return *field(a) != *field(b) }
}

// choice completes a row whose field counts through its Choices.
func choice[T ~uint8](r Setting, field func(*Settings) *T) *Setting {
	keptIn(&r, field)
	return choiceOf(r, func(s *Settings) int { return int(*field(s)) }, func(s *Settings, i int) { *field(s) = T(i) })
}

// either completes a row whose two Choices stand for false and true.
func either(r Setting, field func(*Settings) *bool) *Setting {
	keptIn(&r, field)
	get := func(s *Settings) int {
		if *field(s) {
			return 1
		}
		return 0
	}
	return choiceOf(r, get, func(s *Settings, i int) { *field(s) = i == 1 })
}

func choiceOf(r Setting, get func(*Settings) int, put func(*Settings, int)) *Setting {
	r.Kind, r.Max, r.Accepts = Choice, float64(len(r.Choices)-1), ListOf(r.Choices)
	r.format = func(s *Settings) string { return r.Choices[get(s)] }
	r.turn = func(s *Settings, knob float64) { put(s, step(knob, len(r.Choices))) }
	r.press = func(s *Settings) { put(s, (get(s)+1)%len(r.Choices)) }
	r.parse = func(s *Settings, text string) bool {
		i, ok := pick(r.Choices, text)
		if ok {
			put(s, i)
		}
		return ok
	}
	return &r
}

// switchWords are the other ways to say on and off.
var switchWords = map[string]string{"1": "on", "true": "on", "yes": "on", "0": "off", "false": "off", "no": "off"}

// pick finds a choice by name or by position.
func pick(choices []string, text string) (int, bool) {
	word := Spelling(text)
	if i := slices.Index(choices, switchWords[word]); i >= 0 {
		return i, true
	}
	if i := slices.Index(choices, word); i >= 0 {
		return i, true
	}
	i, err := strconv.Atoi(word)
	return i, err == nil && i >= 0 && i < len(choices)
}

// number completes a Number or Whole row whose field holds the value times scale.
func number[T ~int | ~int64 | ~float64](r Setting, scale float64, field func(*Settings) *T) *Setting {
	put := func(s *Settings, x float64) {
		if scale > 1 {
			*field(s) = T(math.Round(x * scale))
		} else {
			*field(s) = T(x)
		}
	}
	keptIn(&r, field)
	r.number = func(s *Settings) float64 { return float64(*field(s)) / scale }
	r.Accepts = strings.TrimSpace(fmt.Sprintf("%g to %g %s", r.Min, r.Max, r.Unit))
	if r.Zero != "" {
		r.Accepts = r.Zero + ", or " + r.Accepts
	}
	r.format = func(s *Settings) string {
		if x := r.number(s); x != 0 || r.Zero == "" {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return r.Zero
	}
	r.turn = func(s *Settings, knob float64) { put(s, r.atKnob(knob)) }
	r.parse = func(s *Settings, text string) bool {
		x, ok := r.readNumber(strings.ToLower(text))
		if ok {
			put(s, x)
		}
		return ok
	}
	return &r
}

// atKnob gives the bottom of a knob's travel to the Zero word, if there is one.
func (r *Setting) atKnob(knob float64) float64 {
	switch {
	case r.Zero != "" && knob == 0:
		return 0
	case r.Kind == Whole:
		return r.Min + float64(step(knob, int(r.Max-r.Min)+1))
	}
	return math.Round((r.Min+knob*(r.Max-r.Min))*1000) / 1000
}

// zeroWords serve in place of any row's Zero.
var zeroWords = []string{"auto", "any", "match", "follow"}

func (r *Setting) readNumber(text string) (float64, bool) {
	if r.Zero != "" && (text == r.Zero || slices.Contains(zeroWords, text)) {
		return 0, true
	}
	text = strings.TrimSpace(strings.TrimSuffix(text, strings.ToLower(r.Unit)))
	x, err := strconv.ParseFloat(strings.ReplaceAll(strings.ReplaceAll(text, ",", "."), "−", "-"), 64)
	inRange := x >= r.Min && x <= r.Max || x == 0 && r.Zero != ""
	return x, err == nil && inRange && (r.Kind == Number || x == math.Trunc(x))
}
