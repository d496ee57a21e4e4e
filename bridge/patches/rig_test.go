package patches

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"continuo/bridge/osc"
	"continuo/daemon/live"
	"continuo/ports"
	"continuo/ports/memory"
)

const patience = 40 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// daemon starts a session behind OSC, and returns it with its port.
func daemon(t *testing.T, out string) (*live.Session, uint16) {
	t.Helper()
	session, err := live.Start(live.Options{Open: func(o ports.Options) (ports.Port, error) { return memory.Open(o), nil }})
	check(t, err)
	server, err := osc.Listen("127.0.0.1:0", out, session)
	check(t, err)
	t.Cleanup(func() {
		session.Close()
		server.Close()
	})
	return session, server.Addr().Port()
}

func socket(t *testing.T) *net.UDPConn {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// install writes one program's patches to a folder, with the test's ports in place of the usual ones.
func install(t *testing.T, program string, port uint16) string {
	t.Helper()
	free, folder := socket(t), t.TempDir()
	free.Close()
	moved := strings.NewReplacer("9440", fmt.Sprint(port), "9442", fmt.Sprint(free.LocalAddr().(*net.UDPAddr).Port))
	all, err := files()
	check(t, err)
	for name, data := range all {
		if base, ok := strings.CutPrefix(name, program+"/"); ok {
			check(t, os.WriteFile(filepath.Join(folder, base), []byte(moved.Replace(string(data))), 0o600))
		}
	}
	return folder
}

// expect runs a program until it has printed a line for each pattern, and none that is a complaint.
func expect(t *testing.T, cmd *exec.Cmd, complaint string, patterns ...string) {
	t.Helper()
	out, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = cmd.Stdout
	check(t, cmd.Start())
	timer := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	defer func() {
		timer.Reset(0)
		_ = cmd.Wait() // it was killed
	}()
	var printed string
	for lines := bufio.NewScanner(out); len(patterns) > 0; {
		if !lines.Scan() {
			t.Fatalf("nothing matched %q in:\n%s", patterns[0], printed)
		}
		if printed += lines.Text() + "\n"; regexp.MustCompile(complaint).MatchString(lines.Text()) {
			t.Fatalf("it complained:\n%s", printed)
		}
		for len(patterns) > 0 && regexp.MustCompile("(?m)"+patterns[0]).MatchString(printed) {
			patterns = patterns[1:]
		}
	}
}
