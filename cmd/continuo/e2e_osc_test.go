//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"continuo/model/testkit"
	"continuo/ports/rig"
)

func TestE2EBadStartsNameTheCause(t *testing.T) {
	first := startDaemon(t, "run", "--web", "0")
	config := filepath.Join(first.home, "bad.toml")
	if err := os.WriteFile(config, []byte("\nmode = 'loud'"), 0o600); err != nil {
		t.Fatal(err)
	}
	page := strings.Trim(strings.TrimPrefix(first.printed("web"), "http:"), "/")
	for arguments, want := range map[string]string{
		"--osc " + first.oscPort():   "already in use",
		"--web " + page:              "give --web another port",
		"--osc 70000":                "up to 65535",
		"--osc-out 0":                "--osc-out",
		"--config " + config:         "bad.toml, line 2",
		"--config " + config + "x/y": "no such folder",
		"--takes " + config:          "not a folder",
		"--model " + config:          "bad.toml",
		"--set amont=1":              "did you mean amount?",
		"--preset nope":              "lounge",
		"--device gpu":               "no GPU back end",
		"--midi cable":               "not a MIDI system",
		"docter":                     "doctor",
	} {
		d := launchIn(t, t.TempDir(), strings.Fields(arguments)...)
		if d.Wait(30*time.Second) || !strings.Contains(d.Output(), want) || strings.Contains(d.Output(), "\nready") {
			t.Errorf("%s: want a failure with %q, got:\n%s", arguments, want, d.Output())
		}
	}
	response, err := http.Get(first.printed("web"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "Continuo") {
		t.Errorf("the page is %.100q", body)
	}
}

func TestE2ELearningOutlivesTheDaemonAndDoctorTellsAll(t *testing.T) {
	d := startDaemon(t)
	peer := d.dial()
	peer.send("learn", "amount")
	peer.send("midi", int32(0xB0), int32(74), int32(1))
	d.Await("learned: amount is on cc 74")
	if d.Stop(); !strings.Contains(d.doctor(), "Continuo is not running") {
		t.Error(d.doctor())
	}

	d = startDaemonIn(t, d.home, "--set", "trigger=manual")
	peer = d.dial()
	peer.send("subscribe")
	peer.send("midi", int32(0xB0), int32(74), int32(127))
	peer.await("/continuo/value/amount 1")
	peer.send("chord", "Dm7")
	peer.send("save")
	peer.await("/continuo/saved take-")
	takes, _ := os.ReadDir(d.printed("takes"))
	if said := d.doctor(); len(takes) != 1 || !strings.Contains(said, "trigger is manual") || !strings.Contains(said, "Dm7") {
		t.Error(takes, said)
	}
}

// pdPatch plays a chord and asks two questions. Its numbers are all floats.
const pdPatch = `#N canvas 0 0 600 400 12;
#X obj 10 10 loadbang;
#X msg 10 40 \; net connect 127.0.0.1 %s \; osc set continuo subscribe \; osc bang \; osc set continuo set mode \; osc list reharmonise \; osc set continuo chord \; osc 48 60 64 67 \; osc set continuo note \; osc 72 100 \; osc set continuo predict \; osc 2;
#X obj 10 100 r osc;
#X obj 10 130 oscformat;
#X obj 10 160 list prepend send;
#X obj 10 190 list trim;
#X obj 10 220 netsend -u -b;
#X obj 10 250 oscparse;
#X obj 10 280 print got;
#X obj 200 190 r net;
#X connect 0 0 1 0;
#X connect 2 0 3 0;
#X connect 3 0 4 0;
#X connect 4 0 5 0;
#X connect 5 0 6 0;
#X connect 9 0 6 0;
#X connect 6 1 7 0;
#X connect 7 0 8 0;
`

func TestE2EPureDataPlaysAndAsks(t *testing.T) {
	testkit.Peers(t, "pd")
	d := startDaemon(t)
	patch := filepath.Join(t.TempDir(), "client.pd")
	if err := os.WriteFile(patch, fmt.Appendf(nil, pdPatch, d.oscPort()), 0o600); err != nil {
		t.Fatal(err)
	}
	pd := rig.Start(t, "pd", "-nogui", "-noaudio", "-nomidi", "-noprefs", "-nrt", "-stderr", "-open", patch)
	for _, reply := range []string{"value mode reharmonise", "out heard C 48 60 64 67", "out note 72 100 1", "prediction 2 ", "done /continuo/predict"} {
		pd.Await("continuo " + reply)
	}
	if strings.Contains(pd.Output(), "error") {
		t.Error(pd.Output())
	}
}

func TestE2ELibloSendsEveryNumberType(t *testing.T) {
	testkit.Peers(t, "oscsend")
	d := startDaemon(t, "--set", "thru=on")
	listener := d.dial()
	listener.send("subscribe")
	for _, c := range [][2]string{
		{"note if 60 90", "out/note 60 90 1"}, {"note hdi 61 91 2", "out/note 61 91 2"}, {"midi m 00923e5c", "out/note 62 92 3"},
		{"set/lock T", "value/lock on"}, {"set/mode S suggest", "value/mode suggest"}, {"set/key c D", "value/key D major"},
		{"panic I", "out/note 62 0 3"}, {"get/{bars,tempo} N", "value/tempo 120"},
	} {
		rig.Run(t, "oscsend", append([]string{"127.0.0.1", d.oscPort()}, strings.Fields("/continuo/"+c[0])...)...)
		listener.await("/continuo/" + c[1])
	}
}
