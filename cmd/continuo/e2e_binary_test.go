//go:build linux

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"continuo/bridge/osc"
	"continuo/configs"
	"continuo/model/music"
	"continuo/ports/rig"
)

// The e2e tests run the built program, as a user does. This file is their rig.

var buildFolder string

func TestMain(m *testing.M) {
	if os.Getenv(echoVariable) != "" {
		echoUDP()
	}
	defer func() { os.RemoveAll(buildFolder) }()
	m.Run()
}

var buildOnce = sync.OnceValues(func() (path string, err error) {
	if buildFolder, err = os.MkdirTemp("", "continuo-e2e"); err != nil {
		return "", err
	}
	path = filepath.Join(buildFolder, "continuo")
	build := exec.Command("go", "build", "-o", path, "continuo/cmd/continuo")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

func builtBinary(tb testing.TB) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("the built program is left out by -short")
	}
	path, err := buildOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// runningDaemon has a home folder of its own, and sockets on free ports.
type runningDaemon struct {
	*rig.Process
	tb   testing.TB
	home string
}

func launchIn(tb testing.TB, home string, arguments ...string) *runningDaemon {
	tb.Helper()
	const script = `echo "pid $$"; unset XDG_CONFIG_HOME XDG_CACHE_HOME; HOME=$0 exec "$@"`
	line := []string{"-c", script, home, builtBinary(tb), "--midi", "none", "--osc", "0", "--osc-out", "off", "--web", "off"}
	return &runningDaemon{rig.Start(tb, "sh", append(line, arguments...)...), tb, home}
}

func startDaemonIn(tb testing.TB, home string, arguments ...string) *runningDaemon {
	tb.Helper()
	d := launchIn(tb, home, arguments...)
	d.Await("\nready")
	return d
}

func startDaemon(tb testing.TB, arguments ...string) *runningDaemon {
	tb.Helper()
	return startDaemonIn(tb, tb.TempDir(), arguments...)
}

// printed returns the rest of the line that starts with a name.
func (d *runningDaemon) printed(name string) string {
	d.tb.Helper()
	found := regexp.MustCompile(`(?m)^` + name + ` +(.*)$`).FindStringSubmatch(d.Output())
	if found == nil {
		d.tb.Fatalf("no %s in:\n%s", name, d.Output())
	}
	return found[1]
}

func (d *runningDaemon) oscPort() string { return strings.TrimPrefix(d.printed("osc"), "127.0.0.1:") }

func (d *runningDaemon) doctor() string {
	d.tb.Helper()
	return rig.Run(d.tb, builtBinary(d.tb), "doctor", "--osc", d.oscPort(), "--midi", "none", "--config", filepath.Join(d.home, "none.toml"))
}

func (d *runningDaemon) awaitDoctor(text string) {
	d.tb.Helper()
	rig.Eventually(d.tb, "doctor to say "+text, func() bool { return strings.Contains(d.doctor(), text) })
}

// residentMB leaves out the JACK server's shared memory, which every client maps.
func (d *runningDaemon) residentMB() float64 {
	status, _ := os.ReadFile("/proc/" + d.printed("pid") + "/status")
	megabytes := func(field string) float64 {
		_, rest, _ := strings.Cut(string(status), field)
		kilobytes, _ := strconv.ParseFloat(strings.Fields(rest + " 0")[0], 64)
		return kilobytes / 1024
	}
	return megabytes("VmRSS:") - megabytes("RssShmem:")
}

// oscPeer is a socket that talks to one daemon.
type oscPeer struct {
	net.Conn
	tb     testing.TB
	buffer []byte
}

func dialOSC(tb testing.TB, address string) *oscPeer {
	tb.Helper()
	conn, err := net.Dial("udp", address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { conn.Close() })
	return &oscPeer{conn, tb, make([]byte, 4096)}
}

func (d *runningDaemon) dial() *oscPeer { return dialOSC(d.tb, d.printed("osc")) }

func (p *oscPeer) send(address string, args ...any) {
	p.tb.Helper()
	if _, err := p.Write(osc.Encode("/continuo/"+address, args...)); err != nil {
		p.tb.Fatal(err)
	}
}

// await reads until a message that holds the text.
func (p *oscPeer) await(text string) {
	p.tb.Helper()
	_ = p.SetReadDeadline(time.Now().Add(30 * time.Second))
	for {
		n, err := p.Read(p.buffer)
		if err != nil {
			p.tb.Fatalf("waiting for %s: %v", text, err)
		}
		if m, _ := osc.Decode(p.buffer[:n]); strings.Contains(m.Address+" "+configs.TextOf(m.Args), text) {
			return
		}
	}
}

// noteLedger follows a stream of messages as a synth would.
type noteLedger struct {
	on      [music.Channels][128]int
	pedal   [music.Channels]bool
	strikes [music.Channels]int
}

func ledgerOf(events []music.Event) *noteLedger {
	l := &noteLedger{}
	for _, e := range events {
		switch {
		case e.StartsNote():
			l.on[e.Channel()][e.Pitch()]++
			l.strikes[e.Channel()]++
		case e.EndsNote():
			l.on[e.Channel()][e.Pitch()] = max(l.on[e.Channel()][e.Pitch()]-1, 0)
		case e.IsControl(music.ControlSustain):
			l.pedal[e.Channel()] = e.SwitchedOn()
		}
	}
	return l
}

// stuck counts the notes that have had no note-off of their own, and the pedals that are down.
func (l *noteLedger) stuck() (count int) {
	for channel := range l.on {
		for _, n := range l.on[channel] {
			count += n
		}
		if l.pedal[channel] {
			count++
		}
	}
	return count
}

// cadence is four chords, one to a beat of the given length.
func cadence(beat time.Duration) (events []music.Event) {
	for i, name := range []string{"C", "Am", "F", "G"} {
		chord, _ := music.ParseChord(name)
		for p := range chord.Voicing().All() {
			events = append(events, music.Event{At: time.Duration(i) * beat, Message: music.NoteOn(0, p, uint8(70+i))})
		}
		for p := range chord.Voicing().All() {
			events = append(events, music.Event{At: time.Duration(i)*beat + beat*9/10, Message: music.NoteOff(0, p)})
		}
	}
	return events
}

func perform(tap *rig.Tap, events []music.Event) {
	start := time.Now()
	for _, e := range events {
		time.Sleep(time.Until(start.Add(e.At)))
		tap.Play(e.Message)
	}
}
