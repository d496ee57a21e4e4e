package wire

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"continuo/model/music"
)

func parse(pieces ...[]byte) (messages []music.Message) {
	var p Parser
	for _, piece := range pieces {
		p.Feed(piece, func(m music.Message) { messages = append(messages, m) })
	}
	return messages
}

func TestParser(t *testing.T) {
	for _, c := range []struct{ name, stream, want string }{
		{"running status", "\x90\x3C\x40\x3E\x00\xC1\x05\x06", "903C40 903E00 C105 C106"},
		{"a cut-off message invents no note", "\x90\x3C\x80\x3C\x00", "803C00"},
		{"clock inside a message", "\x90\x3C\xF8\x40", "F8 903C40"},
		{"clock inside a sysex", "\xF0\x01\xF8\x02\xF7", "F8 F00102F7"},
		{"a cut-off sysex", "\xF0\x01\x90\x3C\x40\xF7", "903C40"},
		{"song position ends running status", "\x90\x3C\x40\xF2\x01\x02\x3E\x40", "903C40 F20102"},
		{"stray and undefined bytes", "\x01\x02\x03\xF4\x01\xF9\xFD\xF7\xF6", "F6"},
		{"a sysex over the limit", "\xF0" + strings.Repeat("\x01", MaxSysex) + "\xF7\xFA", "FA"},
	} {
		var got []string
		for _, m := range parse([]byte(c.stream)) {
			got = append(got, fmt.Sprintf("%X", m.AppendTo(nil)))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %.20s, want %s", c.name, got, c.want)
		}
	}
}

func TestMalformedMessagesAreNotValid(t *testing.T) {
	for _, m := range []music.Message{
		{}, {Status: 0xF4}, music.NoteOn(0, 200, 1), music.NoteOn(0, 1, 200), {Status: 0x90, Sysex: "\xF7"},
		{Status: 0xF0}, {Status: 0xF0, Sysex: "\x01"}, {Status: 0xF0, Sysex: "\x90\xF7"}, {Status: 0xF0, Sysex: "\xF7\xF7"},
	} {
		if Valid(m) {
			t.Errorf("%+v passed", m)
		}
	}
}

func FuzzParser(f *testing.F) {
	f.Add([]byte("\x90\x3C\xF8\x40\x3E\x00\xF0\x01\x02\xF7\xF2\x01\x02\xC0\x01"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		messages := parse(stream)
		if !slices.Equal(messages, parse(slices.Collect(slices.Chunk(stream, 1))...)) {
			t.Fatal("the result depends on how the stream is cut")
		}
		var clean bytes.Buffer
		for _, m := range messages {
			if !Valid(m) {
				t.Fatalf("made %+v", m)
			}
			clean.Write(m.AppendTo(nil))
		}
		if !slices.Equal(messages, parse(clean.Bytes())) {
			t.Fatal("the messages change when sent again")
		}
	})
}
