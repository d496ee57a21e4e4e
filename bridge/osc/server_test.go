package osc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"continuo/configs"
	"continuo/model/music"
	"continuo/model/testkit"
)

func TestWrongMessagesGetOneErrorAndDoNothing(t *testing.T) {
	c, midi := serve(t, nil)
	c.send("/continuo/set/thru on")
	c.replies()
	for line, want := range map[string]string{
		"/continuo/note 60":             "VELOCITY is missing",
		"/continuo/note NaN 90":         "not NaN",
		"/continuo/note 60.5 90":        "whole number",
		"/continuo/note 60 0.7":         "from 1 to 127",
		"/continuo/note 60 90 0":        "CHANNEL must be a number from 1 to 16",
		"/continuo/note 60 90 1 1":      "too many",
		"/continuo/note C4 90":          `not "C4"`,
		"/continuo/chord Hm7x":          "not a chord name",
		"/continuo/chord 60 64 128":     "from 0 to 127",
		"/continuo/embed":               "CHORD is missing",
		"/continuo/nearest 1 2 3":       "50 numbers, not 3",
		"/continuo/vector Inf ...":      "not +Inf",
		"/continuo/continue 257":        "256",
		"/continuo/continue 0":          "256",
		"/continuo/predict 0":           "COUNT",
		"/continuo/pedal 40":            "0 or 1",
		"/continuo/midi 240 1":          "sysex",
		"/continuo/transport 1 0 0":     "TEMPO",
		"/continuo/set/amount NaN":      "0 to 1",
		"/continuo/set/amount":          "VALUE is missing",
		"/continuo/set/model /tmp/x":    "no setting",
		"/continuo/save /tmp/x":         `not "/tmp/x"`,
		"/continuo/subscribe otherhost": "PORT",
		"/continuo/preset nior":         "noir",
		"/continuo/learn vector":        "amount",
		"/continuo/predikt":             "did you mean /continuo/predict?",
		"/continuo/note/off 60":         "no address",
		"/":                             "no address",
		"/[":                            "never closed",
		"/c++":                          "no address",
		"/continuo/z*":                  "matches no address",
		"/" + strings.Repeat("*", 300):  "limit of 256",
	} {
		c.send(line)
		c.expectError(want)
	}
	note := typed("/continuo/note 60 90")
	for _, junk := range [][]byte{{}, []byte("hello"), []byte("/n"), note[:len(note)-2], bundle(atOnce, note, []byte("junk")), bundle(atOnce, note)[:24]} {
		c.write(junk)
		c.expectError("")
	}
	if sent := midi.Sent(); len(sent) > 0 {
		t.Error(sent)
	}
}

func TestEverySettingSurvivesARoundTrip(t *testing.T) {
	c, _ := serve(t, nil)
	for _, row := range configs.Table {
		c.send("/continuo/get/" + row.Name)
		first := c.read()
		c.write(Encode("/continuo/set/"+row.Name, first.Args...))
		if again := c.read(); lineOf(again) != lineOf(first) {
			t.Errorf("%s came back as %s", lineOf(first), lineOf(again))
		}
	}
	c.write(Encode("/continuo/set/bars", int64(4)), Encode("/Continuo/Set/Amount", 0.25), Encode("/continuo/set/lock", true))
	c.send("/continuo/vector 0.5 ...", "/continuo/get/transform")
	c.expect("/continuo/value/bars 4", "/continuo/value/amount 0.25", "/continuo/value/lock on", "/continuo/value/transform vector")
}

func TestArrivalOrderHoldsThroughBundlesAndSlowQuestions(t *testing.T) {
	c, _ := serve(t, nil)
	set := func(n int) []byte { return typed(fmt.Sprint("/continuo/set/seed ", n)) }
	var want []string
	for n := 0; n < 120; n += 4 {
		c.write(set(n), bundle(atOnce, bundle(atOnce, set(n+1)), set(n+2), bundle(time.Now().Add(-time.Hour), set(n+3))))
		for i := range 4 {
			want = append(want, fmt.Sprint("/continuo/value/seed ", n+i))
		}
		if n%40 == 0 {
			c.send("/continuo/continue 4")
			want = append(want, "/continuo/done /continuo/continue")
		}
	}
	got := slices.DeleteFunc(c.lines(), func(line string) bool { return strings.HasPrefix(line, toPlanned) })
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPlayingGoesOnDuringTheLongestContinuation(t *testing.T) {
	c, _ := serve(t, nil)
	c.send("/continuo/subscribe", "/continuo/set/thru on", "/continuo/chord C", "/continuo/continue 256", "/continuo/note 99 1", "/continuo/forget")
	lines := c.until(toDone)
	played := slices.Index(lines, outNote+" 99 1 1 player")
	if played < 0 || !strings.HasPrefix(lines[len(lines)-2], toPlanned) {
		t.Errorf("the note is line %d of %d, and the last are %q", played, len(lines), lines[len(lines)-2:])
	}
}

func TestQuestionsLeaveNoTrace(t *testing.T) {
	c, midi := serve(t, nil)
	c.send("/continuo/hear C", "/continuo/hear Am")
	ask := func() []string {
		c.send("/continuo/predict 5", "/continuo/next", "/continuo/reharmonise G7", "/continuo/melody", "/continuo/embed F", "/continuo/nearest 1 ...", "/continuo/continue 4")
		return c.lines()
	}
	if first, second := ask(), ask(); !slices.Equal(first, second) || len(midi.Sent()) > 0 {
		t.Errorf("first %q\nthen %q", first, second)
	}
}

func TestAnEmbeddingLeadsBackToItsChord(t *testing.T) {
	c, _ := serve(t, nil)
	c.send("/continuo/embed 48 60 64 67")
	c.write(Encode("/continuo/nearest", c.read().Args...))
	if got := lineOf(c.read()); !strings.HasPrefix(got, toFound+" C ") {
		t.Error(got)
	}
}

func TestTimedBundlesWaitInOrderUpToTheLimit(t *testing.T) {
	c, _ := serve(t, nil)
	soon := time.Now().Add(150 * time.Millisecond)
	c.write(bundle(soon.Add(20*time.Millisecond), typed("/continuo/set/bars 3")))
	c.write(bundle(soon, typed("/continuo/set/bars 1"), bundle(atOnce, typed("/continuo/set/bars 2"))))
	if got := c.until(toValue + "bars 3"); time.Now().Before(soon) || len(got) != 3 || got[0] != toValue+"bars 1" {
		t.Errorf("%q, %v early", got, time.Until(soon))
	}

	far := bundle(time.Now().Add(time.Hour), typed("/continuo/answer"))
	for i := range MaxScheduled {
		if c.write(far); i%64 == 63 {
			c.expect()
		}
	}
	c.write(far)
	c.expectError("limit of 1024")
	c.write(typed("/continuo/panic"), far)
	c.expect()
}

func TestBundlesNestEightDeep(t *testing.T) {
	c, _ := serve(t, nil)
	packet := typed("/continuo/get/bars")
	for range MaxDepth {
		packet = bundle(atOnce, packet)
	}
	c.write(packet)
	c.expect("/continuo/value/bars auto")
	c.write(bundle(atOnce, packet))
	c.expectError("limit of 8")
}

func TestRepliesGoOnceToEachListener(t *testing.T) {
	out := newClient(t, nil)
	c, _ := serve(t, out)
	other := newClient(t, c.to)
	c.send("/continuo/subscribe", "/continuo/subscribe", fmt.Sprint("/continuo/subscribe ", out.port()), fmt.Sprint("/continuo/subscribe ", other.port()))
	c.send("/continuo/set/bars 2", "/continuo/get/swing")
	for _, listener := range []*client{c, out, other} {
		if got := listener.until(toValue + "swing"); len(got) != 2 {
			t.Errorf("got %q", got)
		}
	}
	if err := c.to.session.Set("bars", "5"); err != nil {
		t.Fatal(err)
	}
	for _, listener := range []*client{c, out, other} {
		if got := listener.until(toValue + "bars"); !slices.Equal(got, []string{toValue + "bars 5"}) {
			t.Errorf("got %q", got)
		}
	}
	c.send(fmt.Sprint("/continuo/unsubscribe ", other.port()), "/continuo/get/swing")
	c.until(toValue + "swing")
	other.expect()
}

func TestSubscribersHaveALimit(t *testing.T) {
	c, _ := serve(t, nil)
	for range MaxSubscribers {
		c.send(fmt.Sprint("/continuo/subscribe ", newClient(t, nil).port()))
	}
	c.expect()
	c.send("/continuo/subscribe")
	c.expectError("limit of 64")
}

func TestTheStreamMirrorsThePortToTheLastRelease(t *testing.T) {
	out := newClient(t, nil)
	c, midi := serve(t, out)
	c.send("/continuo/preset noir", "/continuo/chord C", "/continuo/pedal 1", "/continuo/chord F", "/continuo/note 36 100 10")
	c.replies()
	c.to.session.Close()
	c.to.Close()
	var want, got []string
	for _, e := range midi.Sent() {
		switch {
		case e.StartsNote():
			want = append(want, fmt.Sprint(outNote, " ", e.Data1, e.Data2, e.Channel()+1))
		case e.EndsNote():
			want = append(want, fmt.Sprint(outNote, " ", e.Data1, 0, e.Channel()+1))
		default:
			want = append(want, fmt.Sprint(outMIDI, " ", e.Status, e.Data1, e.Data2))
		}
	}
	for len(got) < len(want) {
		if m := out.read(); m.Address == outNote || m.Address == outMIDI {
			got = append(got, lineOf(Message{m.Address, m.Args[:3]}))
		}
	}
	if !slices.Equal(got, want) || !slices.Contains(got, outMIDI+" 176 64 0") {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestItsOwnTrafficComingBackIsIgnored(t *testing.T) {
	c, _ := serve(t, nil)
	for _, address := range Addresses {
		if address.Role >= Reply {
			c.send(strings.Replace(address.Path, SettingName, "mode", 1) + " 60 100 1 continuo")
		}
	}
	c.expect()
	c.send(fmt.Sprint("/continuo/subscribe ", c.to.Addr().Port()))
	c.expectError("the port that Continuo listens on")
}

func TestButtonsIgnoreTheirRelease(t *testing.T) {
	c, midi := serve(t, nil)
	c.send("/continuo/set/thru on")
	c.write([]byte("/continuo/midi\x00\x00,m\x00\x00\x00\x90\x3c\x5a"))
	c.send("/continuo/panic 0")
	if c.replies(); len(midi.Sent()) != 1 || midi.Sent()[0].Message != music.NoteOn(0, 60, 90) {
		t.Error(midi.Sent())
	}
	c.write([]byte("/continuo/panic\x00,I\x00\x00"))
	if c.expect(); len(midi.Sent()) != 2 {
		t.Error(midi.Sent())
	}
}

func TestAStencilIsWhatEncodeGives(t *testing.T) {
	all := stencils{}
	for n := range 4 * mostStencils {
		args := []any{int32(-n), fmt.Sprint(n / 3), float32(n) / 3, "", int32(1)}[:3+n/7%3]
		if got, want := all.encode("/a/b", args...), Encode("/a/b", args...); string(got) != string(want) || len(all) > mostStencils {
			t.Fatalf("got %q, want %q, with %d kept", got, want, len(all))
		}
	}
	if m, err := Decode(all.encode("/a", "b\x00c", int32(1))); err != nil || lineOf(m) != "/a b?c 1" {
		t.Error(m, err)
	}
}

func TestNotesAndFadersMakeNoGarbage(t *testing.T) {
	if testkit.Racing() {
		t.Skip("the race detector empties pools at random")
	}
	c, _ := serve(t, newClient(t, nil))
	c.send("/continuo/set/thru on")
	c.replies()
	var round [][]byte
	for _, line := range []string{"note 36 90 10", "note 36 0 10", "midi 224 0 64", "set/amount 0.25", "set/amount 0.75", "get/mode"} {
		round = append(round, typed(Root+"/"+line))
	}
	buffer, to := make([]byte, 256), c.to.Addr()
	allocations := testing.AllocsPerRun(200, func() {
		for _, packet := range round {
			_, _ = c.conn.WriteToUDPAddrPort(packet, to)
		}
		for range 3 {
			if _, err := c.conn.Read(buffer); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations a round", allocations)
	}
}
