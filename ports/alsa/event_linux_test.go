package alsa

import (
	"slices"
	"strings"
	"testing"
	"unsafe"

	"continuo/model/music"
	"continuo/ports/internal/wire"
)

func TestStructsHaveTheKernelsSizes(t *testing.T) {
	got := []uintptr{unsafe.Sizeof(clientInfo{}), unsafe.Sizeof(clientPool{}), unsafe.Sizeof(portInfo{}), unsafe.Sizeof(subscription{}), unsafe.Sizeof(subscriberQuery{})}
	if want := []uintptr{188, 88, 160 + unsafe.Sizeof(uintptr(0)), 80, 88}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWideControllersBecomeSeveralMessages(t *testing.T) {
	for kind, want := range map[byte]string{
		kindControl14: "\xB2\x07\x02\xB2\x27\x03",
		kindNRPN:      "\xB2\x63\x00\xB2\x62\x07\xB2\x06\x02\xB2\x26\x03",
		kindRPN:       "\xB2\x65\x00\xB2\x64\x07\xB2\x06\x02\xB2\x26\x03",
	} {
		e := event{atKind: kind, atChannel: 2}
		e.setWord(atParameter, 7)
		e.setWord(atValue, 2<<7|3)
		var got []byte
		if e.decode(func(m music.Message) { got = m.AppendTo(got) }); string(got) != want {
			t.Errorf("kind %d gives % X", kind, got)
		}
	}
}

func TestALongNameIsCutBetweenCharacters(t *testing.T) {
	if got := field(strings.Repeat("é", 40)); string(got[:]) != strings.Repeat("é", 31)+"\x00\x00" {
		t.Errorf("got %q", got)
	}
}

// Any program on the machine can fill an event with what it likes.
func FuzzEvents(f *testing.F) {
	bend := encode(music.Message{Status: 0xE3, Data1: 1, Data2: 2}, address{})
	f.Add(appendSysex(bend[:], []byte("\xF0\x01\xF7"), address{}))
	f.Fuzz(func(t *testing.T, read []byte) {
		for e, _, rest, ok := cutEvent(read); ok; e, _, rest, ok = cutEvent(rest) {
			e.decode(func(m music.Message) {
				var again music.Message
				sent := encode(m, address{})
				if sent.decode(func(m music.Message) { again = m }); !wire.Valid(m) || again != m {
					t.Fatalf("% X gives %+v, then %+v", e, m, again)
				}
			})
		}
	})
}
