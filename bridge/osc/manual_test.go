package osc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"continuo/model/testkit/manual"
)

func exampleOf(a Address) string {
	if prefix, perSetting := strings.CutSuffix(a.Path, SettingName); perSetting {
		return prefix + a.Example
	}
	return strings.TrimSpace(a.Path + " " + a.Example)
}

func TestTheManualMatchesTheTable(t *testing.T) {
	headings := [...]string{
		Playing:  "Playing\n\n| Send | Effect | Example |\n|---|---|---|",
		Control:  "Control\n\n| Send | Effect | Example |\n|---|---|---|",
		Question: "Questions\n\nThese never change the history or sound a note.\n\n| Send | For | Example |\n|---|---|---|",
		Reply:    "Replies\n\n| Message | Meaning |\n|---|---|",
		Stream:   "The stream\n\nThis goes to `--osc-out` and to subscribers.\n\n| Message | Meaning |\n|---|---|",
	}
	var text strings.Builder
	for i, a := range Addresses {
		if i == 0 || a.Role != Addresses[i-1].Role {
			fmt.Fprintf(&text, "\n### %s\n", headings[a.Role])
		}
		fmt.Fprintf(&text, "| `%s` | %s", strings.TrimSpace(a.Path+" "+a.Args), a.Help)
		if a.Replies != nil {
			fmt.Fprintf(&text, " Reply: `%s`.", strings.Join(a.Replies, "`, then `"))
		}
		switch {
		case a.Example != "":
			fmt.Fprintf(&text, " | `%s`", exampleOf(a))
		case a.Role < Reply:
			text.WriteString(" |")
		}
		text.WriteString(" |\n")
	}
	manual.Open(t, "osc.md").Expect("addresses", text.String())
}

// documented returns a message's row, having checked its types against it.
func documented(t *testing.T, m Message) Address {
	t.Helper()
	tags := ""
	for _, arg := range m.Args {
		tags += map[string]string{"int32": "i", "float32": "f", "string": "s"}[fmt.Sprintf("%T", arg)]
	}
	for _, a := range Addresses {
		if prefix, perSetting := strings.CutSuffix(a.Path, SettingName); m.Address == a.Path || perSetting && strings.HasPrefix(m.Address, prefix) {
			if len(tags) != len(m.Args) || !perSetting && !regexp.MustCompile("^"+strings.Replace(a.Types, "...", "+", 1)+"$").MatchString(tags) {
				t.Errorf("%s has the types %s, not %s", lineOf(m), tags, a.Types)
			}
			return a
		}
	}
	t.Fatal("not in the table:", lineOf(m))
	return Address{}
}

func TestEveryExampleGetsTheRepliesThatTheTableNames(t *testing.T) {
	c, _ := serve(t, nil)
	for _, a := range Addresses {
		if a.Role >= Reply {
			continue
		}
		if a.Path == Root+"/subscribe" { // at once, so that none of the stream comes between replies
			c.write(bundle(atOnce, typed(exampleOf(a)), typed("/continuo/unsubscribe")))
		} else {
			c.send("/continuo/hear 48 60 64 67", exampleOf(a))
		}
		var got []string
		for _, m := range c.replies() {
			got = append(got, documented(t, m).Path)
		}
		if got = slices.Compact(got); !slices.Equal(got, a.Replies) {
			t.Errorf("%s got %v, want %v", exampleOf(a), got, a.Replies)
		}
	}
}

func TestTheWholeStreamIsSentAsDocumented(t *testing.T) {
	c, _ := serve(t, nil)
	c.send("/continuo/subscribe", "/continuo/preset noir", "/continuo/set/clock internal", "/continuo/chord Eb", "/continuo/pedal 1", "/continuo/chord Ab", "/continuo/save")
	awaited := slices.DeleteFunc(slices.Clone(Addresses), func(a Address) bool { return a.Role != Stream })
	for beats := 0; len(awaited) > 0; {
		path := documented(t, c.read()).Path
		awaited = slices.DeleteFunc(awaited, func(a Address) bool { return a.Path == path })
		if path == outBeat {
			if beats++; beats > 20 {
				t.Fatal("never sent:", awaited)
			}
		}
	}
}

func TestTheManualsSessionsRun(t *testing.T) {
	for _, session := range manual.Open(t, "osc.md").Examples("osc") {
		c, _ := serve(t, nil)
		var want []string
		for line := range strings.Lines(session) {
			if text := strings.TrimSpace(line[1:]); line[0] == '>' {
				c.send(text)
			} else {
				want = append(want, text)
			}
		}
		c.expect(want...)
	}
}
