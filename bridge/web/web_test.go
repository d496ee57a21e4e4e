package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"continuo/bridge/web/chart"
	"continuo/daemon/live"
	"continuo/model/music"
	"continuo/ports/midifile"
)

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	r := start(t)
	port := fmt.Sprint(r.listener.Addr().(*net.TCPAddr).Port)
	for _, headers := range [][]string{
		{"Host", "elsewhere.example:" + port}, {"Host", "localhost.example"}, {"Host", "127.0.0.1.example"}, {"Host", "192.0.2.7:" + port},
		{"Origin", "http://elsewhere.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
		{"Host", "elsewhere.example", "Origin", "http://elsewhere.example"},
	} {
		for _, path := range []string{"", "live", "map", "take", "continuo", "file/original"} {
			if code, _ := r.request("GET", path, "", headers...); code != 403 {
				t.Errorf("/%s with %q gives %d", path, headers, code)
			}
		}
	}
	for _, host := range []string{"127.0.0.1:" + port, "LocalHost:" + port, "[::1]:" + port} {
		if code, body := r.request("GET", "", "", "Host", host, "Origin", "http://"+host); code != 200 || !strings.Contains(body, "<title>Continuo") {
			t.Errorf("%s gives %d", host, code)
		}
	}
}

func TestATabletMayUseTheAddressThatItReached(t *testing.T) {
	reached := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 7)})
	for host, want := range map[string]bool{"192.0.2.7:9441": true, "192.0.2.8:9441": false, "": false} {
		if got := ownHost((&http.Request{Host: host}).WithContext(reached), ownNames(":9441")); got != want {
			t.Errorf("%q is let in: %v", host, got)
		}
	}
}

func TestOSCQuerySharesThePort(t *testing.T) {
	r := start(t)
	check(t, r.session.Set("amount", "0.25"))
	for path, want := range map[string]string{"?HOST_INFO": `"NAME"`, "continuo": `"CONTENTS"`, "continuo/set/amount?VALUE": "[0.25]"} {
		if code, body := r.request("GET", path, ""); code != 200 || !strings.Contains(body, want) {
			t.Errorf("/%s gives %d %.100s", path, code, body)
		}
	}
}

func TestAPageThatGoesLeavesNothingDown(t *testing.T) {
	r := start(t).withMap()
	r.port.SetHardware(true)
	check(t, r.session.Set("thru", "on"))
	check(t, r.session.Set("mode", "suggest"))
	v := r.visit()
	v.say(`{"do":"pedal","on":true}`, `{"do":"notes","keys":[30,-1,500],"velocity":255}`, `{"do":"demo","on":true}`)
	r.until("the page and the demo play", func(s *live.Status) bool { return s.Held.Has(30) && s.Held.Count() > 2 })
	check(t, v.socket.CloseNow())
	r.until("all is released", func(s *live.Status) bool {
		return s.Held.Empty() && s.Sounding == 0 &&
			slices.ContainsFunc(r.port.Sent(), func(e music.Event) bool { return e.Message == music.Control(0, music.ControlSustain, 0) })
	})
}

func TestAStalledPageHoldsUpNothingAndIsDropped(t *testing.T) {
	t.Parallel()
	r := start(t).withMap()
	check(t, r.session.Set("thru", "on"))
	check(t, r.session.Set("mode", "suggest"))
	r.visit().say(`{"do":"notes","keys":[30],"velocity":80}`) // and reads no more
	r.until("its note is held", func(s *live.Status) bool { return s.Held.Has(30) })
	for round := 1; round <= 60; round++ {
		for range 50 {
			r.port.Play(music.NoteOn(0, 60, 80), music.NoteOff(0, 60))
		}
		r.until("the notes are through", func(s *live.Status) bool { return s.NotesOut > 50*round })
	}
	r.until("its note is released", func(s *live.Status) bool { return s.Held.Empty() })
}

func TestPagesAreKeptInStep(t *testing.T) {
	r := start(t).withMap()
	one, other := r.visit(), r.visit()
	one.say(`{"do":"preset","name":"noir"}`)
	other.await("state", "preset:noir")
	one.say(`{"do":"learn","name":"amount"}`)
	other.await("state", "learning:amount")
	r.port.Play(music.Control(0, 21, 5), music.Control(0, 21, 127))
	one.await("state", "amount:1 ")
	other.say(`{"do":"unlearn","name":"amount"}`)
	one.await("state", "bindings:map[]")
}

func TestBadCommandsAreRefusedByName(t *testing.T) {
	v := start(t).visit()
	for text, want := range map[string]string{
		`{"do":"set","name":"amount","value":"7"}`: "amount", `{"do":"press","name":"mode"}`: "no button", `{"do":"dance"}`: "dance",
		`{"do":"drag","keys":[60]}`: "one chord to another", `{"do":"notes","keys":"C"}`: "string", `[`: "JSON",
	} {
		v.say(text)
		v.await("refused", want)
	}
}

func TestTheLimitOfPages(t *testing.T) {
	r := start(t)
	for range MaxPages {
		r.visit()
	}
	if _, err := r.dial(); err == nil {
		t.Error("one page too many was let in")
	}
}

func TestDraggingMovesEveryChordLikewise(t *testing.T) {
	v := start(t).withMap().visit()
	v.say(`{"do":"set","name":"keep","value":"none"}`, `{"do":"drag","keys":[43,55,59,62],"to":[43,55,58,62]}`)
	v.await("state", "transform:vector")
	v.say(`{"do":"notes","keys":[48,60,64,67],"velocity":80}`)
	var steps []chart.Step
	data, _ := json.Marshal(v.await("trail", "name:Cm")["steps"])
	if check(t, json.Unmarshal(data, &steps)); len(steps) != 1 || steps[0].Played.Name != "C" || steps[0].Played.Flat == steps[0].Twin.Flat {
		t.Errorf("the trail is %s", data)
	}
}

func TestDroppedFileComesBackInEachVersion(t *testing.T) {
	r, input := start(t).withMap(), song(t)
	check(t, r.session.Preset("noir"))
	versions := map[string]version{}
	for _, name := range []string{"original", "reharmonised", "continued"} {
		var v version
		code, body := r.request("POST", "file/"+name, string(input))
		if err := json.Unmarshal([]byte(body), &v); code != 200 || err != nil {
			t.Fatalf("%s gives %d %.200s", name, code, body)
		}
		_, err := midifile.Read(bytes.NewReader(v.MIDI))
		generated := slices.ContainsFunc(v.Events, func(e fileEvent) bool { return e.Generated && e.Data[0]>>4 == 9 })
		if check(t, err); generated == (name == "original") || len(v.Times) != len(v.Route.Steps) || !slices.Contains(v.Tracks, markup) {
			t.Errorf("%s has generated notes: %v; tracks %q", name, generated, v.Tracks)
		}
		versions[name] = v
	}
	if first := versions["reharmonised"].Route.Steps[0]; first.Played.Name != "C" || first.Twin == nil {
		t.Errorf("the reharmonised path starts %+v", first)
	}
	end := func(v version) float64 { return v.Events[len(v.Events)-1].In }
	if end(versions["continued"]) < end(versions["original"])+1 {
		t.Error("the continued file is no longer than the original")
	}
	r.until("the daemon has heard none of it", func(s *live.Status) bool { return s.NotesIn == 0 })
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	r := start(t)
	note := func(channel music.Channel, length time.Duration) string {
		data, err := midifile.New(120, music.CommonTime, midifile.Part{Events: []music.Event{
			{Message: music.NoteOn(channel, 60, 80)}, {At: length, Message: music.NoteOff(channel, 60)},
		}}).Bytes()
		check(t, err)
		return string(data)
	}
	for want, body := range map[string]string{
		"413 the page's limit is 1 MiB": strings.Repeat("x", MaxFileBytes+1), "400 the page's limit is an hour": note(0, 2*time.Hour),
		"400 the file has no notes": note(music.DrumChannel, time.Second), "400 ": "RIFF, but no more",
	} {
		if code, text := r.request("POST", "file/original", body); !strings.HasPrefix(fmt.Sprint(code, " ", text), want) {
			t.Errorf("got %d %s, not %s", code, text, want)
		}
	}
}

func TestTake(t *testing.T) {
	r := start(t)
	if code, _ := r.request("GET", "take", ""); code != 409 {
		t.Errorf("an empty take gives %d", code)
	}
	r.port.Play(music.NoteOn(0, 61, 80))
	r.until("the note is heard", func(s *live.Status) bool { return s.NotesIn == 1 })
	_, body := r.request("GET", "take", "")
	file, err := midifile.Read(strings.NewReader(body))
	if check(t, err); !slices.ContainsFunc(file.Messages(), func(m midifile.Played) bool { return m.StartsNote() && m.Pitch() == 61 }) {
		t.Errorf("the take holds %v", file.Messages())
	}
}
