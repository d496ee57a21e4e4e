package osc

import (
	"path"
	"reflect"
	"strings"
	"testing"
	"time"
)

const everyType = "/a\x00\x00,ihfdsScbmrt[TF]NI\x00\x00" +
	"\xff\xff\xff\xfe" + "\x00\x00\x00\x01\x00\x00\x00\x00" + "\x3f\x00\x00\x00" + "\x40\x00\x00\x00\x00\x00\x00\x00" +
	"four\x00\x00\x00\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00x" + "\x00\x00\x00\x01b\x00\x00\x00" + "\x00\x90\x3c\x40" + "\x01\x02\x03\x04" +
	"\x00\x00\x00\x00\x00\x00\x00\x01"

func TestEveryTypeTagIsRead(t *testing.T) {
	want := Message{"/a", []any{
		int32(-2), int64(1 << 32), float32(0.5), 2.0, "four", "", "x", []byte("b"), MIDI{0, 0x90, 60, 64}, Colour{1, 2, 3, 4}, Timetag(1),
		true, false, nil, Impulse{},
	}}
	if got, err := Decode([]byte(everyType)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
	for cut := range len(everyType) {
		if _, err := Decode([]byte(everyType[:cut])); (err == nil) != (cut == 4) { // an address alone is legal
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[string]bool{
		"/continuo/get/*": true, "/*/*/low": true, "/continuo/*": false, "/continuo/get/l?w": true, "/continuo/get?low": false,
		"/continuo/get/[k-m]ow": true, "/continuo/get/[!l]ow": false, "/continuo/get/[!a]ow": true, "/continuo/get/[a-]ow": false,
		"/continuo/{set,get}/low": true, "/continuo/get/{l,lo,}w": true, "/continuo/get/lo": false, "/continuo/get/low*": true,
		"//low": true, "/continuo//low": true, "//get//low": true, "//ow": false, "/" + strings.Repeat("*o", 100): false,
	} {
		if match(pattern, "/continuo/get/low") != want {
			t.Errorf("%s should give %v", pattern, want)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("/*/g?t/*o*")
	f.Add("/{a,b}/[!a-z")
	routes := newRoutes()
	f.Fuzz(func(t *testing.T, pattern string) {
		const address = "/continuo/get/low"
		_, _ = routes.find([]byte(pattern))
		if strings.ContainsAny(pattern, `[{\`) || strings.Contains(pattern, "//") {
			return
		}
		if want, _ := path.Match(pattern, address); match(pattern, address) != want {
			t.Errorf("%q should give %v", pattern, want)
		}
	})
}

func FuzzPacket(f *testing.F) {
	f.Add([]byte(everyType))
	f.Add(bundle(time.Unix(1<<31, 0), typed("/continuo/note 60 90"), bundle(atOnce, typed("/continuo/chord C"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		line := func(raw []byte) string {
			m, _ := Decode(raw)
			return lineOf(m)
		}
		var seen, waited []string
		var later []appointment
		if walk(data, 0, 0, func(m message, raw []byte, due Timetag) {
			seen, later = append(seen, line(raw)), appoint(later, everyone, raw, due, time.Now())
			for _, read := range []func(*arguments){
				func(a *arguments) { a.chord() }, func(a *arguments) { a.midi() }, func(a *arguments) { a.value() },
				func(a *arguments) { a.point() }, func(a *arguments) { a.pressed() },
			} {
				read(&arguments{message: m})
			}
		}) != nil {
			return
		}
		for _, a := range later {
			if err := walk(a.data, 0, 0, func(_ message, raw []byte, _ Timetag) { waited = append(waited, line(raw)) }); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(seen, waited) {
			t.Errorf("%q came out of the agenda as %q", seen, waited)
		}
	})
}
