package rig

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"continuo/model/testkit"
)

// The private server's sample rate and period.
const (
	JACKRate   = 48000
	JACKPeriod = 256
)

// JACK is a private server on the dummy back end. Process is jackd itself.
type JACK struct {
	*Process
	name string
}

// StartJACK starts a server and, through the environment, makes it the one that
// this test and its children reach; so the test cannot be parallel. Start
// clients one at a time. The server waits up to a second for a slow or killed
// client instead of skipping it, so a busy machine delays messages but loses none.
func StartJACK(t testing.TB) *JACK {
	t.Helper()
	testkit.Peers(t, "jackd", "jack_lsp", "jack_connect")
	j := &JACK{Process: &Process{t: t}, name: "continuo-test-" + strconv.Itoa(os.Getpid())}
	t.Setenv("JACK_DEFAULT_SERVER", j.name)
	t.Setenv("JACK_NO_START_SERVER", "1")
	t.Setenv("JACK_NO_AUDIO_RESERVATION", "1")
	// A machine has eight places for servers. One that did not end cleanly
	// keeps its place until another of the same name does.
	t.Cleanup(func() {
		if j.cmd != nil && !j.Stop() {
			j.Restart()
			j.Stop()
		}
		leftovers, _ := filepath.Glob("/dev/shm/jack_sem.*_" + j.name + "_*") // of clients that outlived a server
		for _, path := range leftovers {
			os.Remove(path)
		}
	})
	j.Restart()
	return j
}

// Restart starts the server again after Stop or Kill.
func (j *JACK) Restart() {
	j.t.Helper()
	j.Process = Start(j.t, "jackd", "--name", j.name, "--no-realtime", "--sync", "--timeout", "100",
		"-d", "dummy", "--rate", strconv.Itoa(JACKRate), "--period", strconv.Itoa(JACKPeriod))
	if !within(patience, func() bool { return j.hasEnded() || j.succeeds("jack_lsp") }) || j.hasEnded() {
		j.t.Fatalf("jackd did not start:\n%s", j.Output())
	}
}

func (j *JACK) succeeds(program string, arguments ...string) bool {
	p := Start(j.t, program, arguments...)
	<-p.ended
	return p.cmd.ProcessState.Success()
}

// Client starts a JACK program, with its output unbuffered, and waits for one of its ports.
func (j *JACK) Client(port, program string, arguments ...string) *Process {
	j.t.Helper()
	testkit.Peers(j.t, "stdbuf", program)
	p := Start(j.t, "stdbuf", append([]string{"-oL", program}, arguments...)...)
	j.AwaitPort(port)
	return p
}

// AwaitPort waits until a port exists.
func (j *JACK) AwaitPort(port string) {
	j.t.Helper()
	Eventually(j.t, "the port "+port, func() bool { return hasLine(Run(j.t, "jack_lsp"), port) })
}

// Connect connects two ports, as soon as their clients are running.
func (j *JACK) Connect(source, destination string) {
	j.t.Helper()
	Eventually(j.t, source+" to connect to "+destination, func() bool { return j.succeeds("jack_connect", source, destination) })
}
