// Package rig runs real MIDI peers for tests: a private JACK server, and a
// small QEMU guest with an ALSA sequencer. Everything it starts ends with the test.
package rig

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is generous, since an emulated guest on a busy machine is slow.
const patience = 30 * time.Second

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !within(patience, done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Process is a program that a test has started.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output transcript
	ended  chan struct{}
}

type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (w *transcript) Write(bytes []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	return w.text.Write(bytes)
}

// Start runs a program in the background, until the test ends at the latest.
func Start(t testing.TB, program string, arguments ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.Command(program, arguments...), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr, p.cmd.WaitDelay = &p.output, &p.output, endWithParent(), time.Second
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // Wait reports the outcome
	}()
	t.Cleanup(func() { p.Stop() })
	return p
}

// Run runs a program to its end and returns its output. It must succeed.
func Run(t testing.TB, program string, arguments ...string) string {
	t.Helper()
	p := Start(t, program, arguments...)
	if !p.Wait(patience) {
		t.Fatalf("%s failed:\n%s", p.cmd, p.Output())
	}
	return p.Output()
}

// Output returns what the program has written so far, to either stream.
func (p *Process) Output() string {
	p.output.Lock()
	defer p.output.Unlock()
	return p.output.text.String()
}

// Await waits until the output holds the text.
func (p *Process) Await(text string) {
	p.t.Helper()
	printed := func() bool { return strings.Contains(p.Output(), text) }
	if within(patience, func() bool { return printed() || p.hasEnded() }); !printed() {
		p.t.Fatalf("%s never printed %q:\n%s", p.cmd, text, p.Output())
	}
}

func (p *Process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Wait reports whether the program ends by itself within the limit, with status 0.
func (p *Process) Wait(limit time.Duration) bool {
	return within(limit, p.hasEnded) && p.cmd.ProcessState.Success()
}

// Signal sends a signal, unless the program has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop sends SIGTERM, and SIGKILL if that is ignored. It reports an exit with status 0.
func (p *Process) Stop() bool {
	p.Signal(syscall.SIGTERM)
	defer p.Kill()
	return p.Wait(10 * time.Second)
}

// Kill ends the program as a crash would.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.ended
}

func hasLine(text, line string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(text, "\r", ""), "\n"), line)
}
