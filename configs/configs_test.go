package configs_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"continuo/configs"
	"continuo/model/testkit/manual"
)

func set(s *configs.Settings, name, text string) error {
	var c configs.Change
	return errors.Join(c.Set(name, text), c.Apply(s))
}

func valueOf(t *testing.T, s *configs.Settings, name string) string {
	t.Helper()
	row, err := configs.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return row.Format(s)
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][3]string{
		{"mode", "reharmonize", "reharmonise"}, {"MODE", " Accompany ", "accompany"}, {"mode", "3", "suggest"},
		{"thru", "0", "off"}, {"thru", "true", "on"}, {"lock", "1", "on"}, {"adventure", "0,25", "0.25"}, {"adventure", ".5", "0.5"},
		{"gather", "12.5 ms", "12.5"}, {"offset", "−20ms", "-20"}, {"swing", "66%", "66"}, {"tempo", "96 bpm", "96"},
		{"bars", "4.0", "4"}, {"bars", "0", "auto"}, {"bars", "match", "auto"}, {"voices", "auto", "any"}, {"channel", "AUTO", "auto"},
		{"key", "e♭ MINOR", "Eb minor"}, {"key", "off", "free"}, {"low", "c3", "48"}, {"split", "B3", "59"}, {"meter", "6/8", "6/8"},
		{"transform", "Darken, enrich", "darken+enrich"}, {"transform", "rotate mirror+widen", "rotate+mirror+widen"},
		{"target", "bbm7", "Bbm7"}, {"seed", "18446744073709551615", "18446744073709551615"},
		{"vector", strings.Repeat("0.5,", 50), strings.TrimSpace(strings.Repeat("0.5 ", 50))},
	} {
		s := configs.Defaults()
		if err := set(&s, c[0], c[1]); err != nil {
			t.Errorf("%s=%s: %v", c[0], c[1], err)
		} else if got := valueOf(t, &s, c[0]); got != c[2] {
			t.Errorf("%s=%s gave %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestRefusalsNameTheCauseAndChangeNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"adventur", "1", "did you mean adventure?"}, {"mode", "acompany", "did you mean accompany?"}, {"mode", "4", "continue, reharmonise"},
		{"adventure", "NaN", "0 to 1"}, {"amount", "1.01", "0 to 1"}, {"bars", "2.5", "1 to 32"}, {"swing", "20", "auto, or 50 to 75"},
		{"channel", "17", "1 to 16"}, {"key", "H# dorian", "Eb major"}, {"metre", "4/3", "6/8"}, {"low", "120", "low cannot be above high"},
		{"transform", "darken+darken+darken+darken+darken", "up to 4"}, {"transform", "", "substitute"}, {"seed", "-1", "whole number"},
		{"vector", "1 2 3", "50 numbers"}, {"vector", strings.Repeat("Inf ", 50), "50 numbers"}, {"mode", "\x1b[2J", `\x1b[2J`},
	} {
		s := configs.Defaults()
		if err := set(&s, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || s != configs.Defaults() {
			t.Errorf("%s=%q: got %v, want %q and no change", c[0], c[1], err, c[2])
		}
	}
}

func TestAKnobReachesOnlyValuesThatCanBeTyped(t *testing.T) {
	for _, row := range configs.Table {
		turned, seen := new(configs.Defaults()), map[string]bool{}
		for value := range 128 {
			if allocations := testing.AllocsPerRun(1, func() { row.Turn(turned, float64(value)/127) }); allocations > 0 {
				t.Fatalf("turning %s allocates", row.Name)
			}
			typed, text := *turned, row.Format(turned)
			if err := set(&typed, row.Name, text); err != nil || row.Format(&typed) != text {
				t.Fatalf("%s at %d is %s, which reads back as %s, %v", row.Name, value, text, row.Format(&typed), err)
			}
			seen[text] = true
		}
		for _, choice := range row.Choices {
			if !seen[choice] {
				t.Errorf("no place of the knob gives %s=%s", row.Name, choice)
			}
		}
		if row.Turn(turned, math.NaN()); strings.Contains(row.Format(turned), "NaN") {
			t.Errorf("%s took NaN", row.Name)
		}
	}
}

func TestTheTableCoversEveryField(t *testing.T) {
	changed, defaults := configs.Defaults(), configs.Defaults()
	for _, row := range configs.Table {
		for knob := 1.0; !row.Differs(&changed, &defaults) && knob > 0; knob -= 0.1 {
			row.Turn(&changed, knob)
		}
	}
	changed.Vector[7] = 1
	if err := configs.Between(&defaults, &changed).Apply(&defaults); err != nil || defaults != changed {
		t.Errorf("got %+v, %v\nwant %+v", defaults, err, changed)
	}
}

func TestARangeCanMoveInOneChange(t *testing.T) {
	s := configs.Defaults()
	var c configs.Change
	if err := errors.Join(c.Assign("low=110"), c.Assign("high=120"), c.Apply(&s)); err != nil || s.Limits.Low != 110 {
		t.Error(s.Limits, err)
	}
}

func TestAPresetSoundsTheSameAfterAnyOtherAndKeepsTheSetup(t *testing.T) {
	rig := configs.Defaults()
	rig.Channel, rig.Tempo = 5, 90
	for _, preset := range configs.BuiltIn {
		for _, before := range configs.BuiltIn {
			alone, after := rig, rig
			err := errors.Join(preset.Change.Apply(&alone), before.Change.Apply(&after), preset.Change.Apply(&after))
			if err != nil || alone != after || after.Channel != 5 || after.Tempo != 90 {
				t.Fatalf("%s after %s: %+v, %v", preset.Name, before.Name, after, err)
			}
		}
	}
}

func TestTheManualMatchesTheTables(t *testing.T) {
	page := manual.Open(t, "settings.md")
	var text strings.Builder
	for i, row := range configs.Table {
		if i == 0 || row.Group != configs.Table[i-1].Group {
			fmt.Fprintf(&text, "\n### %s\n\n| Name | Values | Default | Meaning |\n|---|---|---|---|\n", row.Group)
		}
		mark := map[bool]string{true: " †"}[row.Setup]
		fmt.Fprintf(&text, "| `%s`%s | %s | %s | %s |\n", row.Name, mark, row.Accepts, row.Default, row.Help)
	}
	page.Expect("settings", text.String())

	text.Reset()
	text.WriteString("| Preset | Sound | Settings |\n|---|---|---|\n")
	for _, preset := range configs.BuiltIn {
		s, defaults := configs.Defaults(), configs.Defaults()
		if err := preset.Change.Apply(&s); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&text, "| `%s` | %s |", preset.Name, preset.Help)
		for _, row := range configs.Table {
			if row.Differs(&s, &defaults) {
				fmt.Fprintf(&text, " `%s=%s`", row.Name, row.Format(&s))
			}
		}
		text.WriteString(" |\n")
	}
	page.Expect("presets", text.String())

	for _, example := range append(page.Examples("toml"), manual.Open(t, "stage.md").Examples("toml")...) {
		if _, err := configs.Parse(example); err != nil {
			t.Errorf("%v in\n%s", err, example)
		}
	}
}

func FuzzSet(f *testing.F) {
	for i, row := range configs.Table {
		f.Add(uint8(i), row.Default)
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		row, s := configs.Table[int(i)%len(configs.Table)], configs.Defaults()
		if set(&s, row.Name, text) != nil {
			return
		}
		if again := s; set(&again, row.Name, row.Format(&s)) != nil {
			t.Errorf("%s=%q is shown as %q, which is refused", row.Name, text, row.Format(&s))
		}
	})
}
