package rtmidi

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/ports"
)

func TestNamesLoseTheNumbersThatChange(t *testing.T) {
	for _, c := range []struct {
		goos, name string
		want       ports.Peer
	}{
		{"linux", "Piano:Piano MIDI 1 24:0", ports.Peer{Name: "Piano:Piano MIDI 1", Address: "24:0", Hardware: true}},
		{"linux", "Midi Through:Midi Through Port-0 14:0", ports.Peer{Name: "Midi Through:Midi Through Port-0", Address: "14:0"}},
		{"linux", "VMPK:out 128:0", ports.Peer{Name: "VMPK:out", Address: "128:0"}},
		{"windows", "KeyLab 88 3", ports.Peer{Name: "KeyLab 88", Hardware: true}},
		{"windows", "Continuo In 0", ports.Peer{Name: "Continuo In"}},
		{"darwin", "KeyLab 88", ports.Peer{Name: "KeyLab 88", Hardware: true}},
		{"darwin", "IAC Driver Bus 1", ports.Peer{Name: "IAC Driver Bus 1"}},
	} {
		if diff := cmp.Diff(c.want, peersNamed(c.goos, "Continuo", []string{c.name})[0]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWindowsFindsAPairOfLoopbacks(t *testing.T) {
	const advice = `make two loopback ports named "Continuo In" and "Continuo Out"`
	for _, c := range []struct{ present, in, out, want string }{
		{"Piano,loopMIDI Port,continuo out,Continuo In", "", "", "Continuo In > continuo out"},
		{"Piano,loopMIDI Port,loopMIDI Port 1", "", "", "loopMIDI Port > loopMIDI Port 1"},
		{"loopMIDI Port,Continuo Out", "", "", "loopMIDI Port > Continuo Out"},
		{"Piano,loopMIDI Port", "piano", "", "Piano > loopMIDI Port"},
		{"loopMIDI Port,loopMIDI Port 1", "", "loopmidi port", "loopMIDI Port 1 > loopMIDI Port"},
		{"Piano", "piano", "piano", "Piano > Piano"},
		{"Piano", "", "", advice},
		{"Piano,loopMIDI Port", "", "", advice},
		{"Continuo In,Continuo Out", "out", "", advice},
		{"Default App Loopback (A),Default App Loopback (B)", "", "", advice},
		{"Continuo In", "in", "in", "cannot carry both directions"},
		{"Piano", "organ", "", `choose from "Piano"`},
	} {
		var peers []ports.Peer
		for name := range strings.SplitSeq(c.present, ",") {
			peers = append(peers, ports.Peer{Name: name})
		}
		o, err := withLoopbacks(ports.Options{Name: "Continuo", In: c.in, Out: c.out}, peers, peers)
		if got := o.In + " > " + o.Out; err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
