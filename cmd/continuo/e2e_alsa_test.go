//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/model/saved"
	"continuo/ports/midifile"
	"continuo/ports/rig"
)

// alsaScript leaves the MIDI system, the sockets and the config to their defaults.
const alsaScript = `
await() { for i in $(seq 300); do grep -q "$1" $2 && return; sleep 0.1; done; echo "never saw $1"; cat log dump; exit 1; }
start() { continuo --model small --set bars=1 >log 2>&1 & daemon=$!; await ^ready log; aconnect "Continuo:1" aseqdump:0; await "output.*is connected" log; }
aseqdump >dump &
until aconnect -o | grep -q aseqdump; do sleep 0.1; done

start
aplaymidi -d 0 -p Continuo:0 phrase.mid
await "Note on  *1," dump
continuo doctor

mkdir -p .config/continuo; echo 'preset = "noir"' >.config/continuo/config.toml
await "^read " log
aplaymidi -d 600 -p Continuo:0 held.mid &
await "Note on  *5, note 67" dump
sleep 2
kill -KILL $daemon; wait $daemon

start
await "have been silenced" log
await "Control change  *15, controller 123" dump
kill -TERM $daemon; wait $daemon || exit 1
cat dump
`

// modelWithFewChords starts quickly even where floating point is emulated.
func modelWithFewChords(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "small")
	model, err := saved.Open(saved.Default)
	if err == nil {
		model.Vocabulary = model.Vocabulary[:20]
		err = model.Write(path)
	}
	data, unread := os.ReadFile(path)
	if err = errors.Join(err, unread); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestE2EALSAAnswersReharmonisesAndRecovers(t *testing.T) {
	files := map[string][]byte{"small": modelWithFewChords(t)}
	held := []music.Event{{Message: music.NoteOn(5, 48, 80)}, {Message: music.NoteOn(5, 64, 80)}, {Message: music.NoteOn(5, 67, 80)}}
	for name, events := range map[string][]music.Event{"phrase.mid": cadence(500 * time.Millisecond), "held.mid": held} {
		data, err := midifile.New(120, music.CommonTime, midifile.Part{Events: events}).Bytes()
		if err != nil {
			t.Fatal(err)
		}
		files[name] = data
	}
	output := rig.Guest{Programs: []string{builtBinary(t)}, Files: files, Script: alsaScript}.Run(t)
	on := map[string]bool{}
	for _, note := range regexp.MustCompile(`Note (on|off) +(\d+, note \d+)`).FindAllStringSubmatch(output, -1) {
		if on[note[2]] = true; note[1] == "off" {
			delete(on, note[2])
		}
	}
	if len(on) > 0 || !strings.Contains(output, `alsa, in "Continuo In", out "Continuo Out"`) || !strings.Contains(output, "16 in") {
		t.Errorf("left on: %v\n%s", on, output)
	}
}
