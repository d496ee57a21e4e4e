package osc

import (
	"encoding/binary"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"continuo/configs"
	"continuo/daemon/live"
	"continuo/model"
	"continuo/ports"
	"continuo/ports/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// client is a UDP socket on loopback.
type client struct {
	t    *testing.T
	conn *net.UDPConn
	to   *Server
}

func newClient(t *testing.T, to *Server) *client {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetReadBuffer(4 << 20)
	return &client{t, conn, to}
}

// serve starts a server on a memory port. Its out may be nil.
func serve(t *testing.T, out *client) (*client, *memory.Port) {
	t.Helper()
	var midi *memory.Port
	session, err := live.Start(live.Options{Takes: t.TempDir(), Open: func(o ports.Options) (ports.Port, error) {
		midi = memory.Open(o)
		return midi, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	outAddress := ""
	if out != nil {
		outAddress = out.conn.LocalAddr().String()
	}
	server, err := Listen("127.0.0.1:0", outAddress, session)
	if err != nil {
		t.Fatal(err)
	}
	if t.Cleanup(server.Close); out != nil {
		out.to = server
	}
	return newClient(t, server), midi
}

func (c *client) port() int { return c.conn.LocalAddr().(*net.UDPAddr).Port }

// typed encodes a line as Pd would: every number is a float. "..." fills up a point.
func typed(line string) []byte {
	words := strings.Fields(line)
	var args []any
	for _, word := range words[1:] {
		if x, err := strconv.ParseFloat(word, 32); err == nil {
			args = append(args, float32(x))
		} else if word == "..." {
			args = slices.Repeat(args[:1], model.Dimensions)
		} else {
			args = append(args, word)
		}
	}
	return Encode(words[0], args...)
}

func bundle(due time.Time, elements ...[]byte) []byte {
	tag := uint64(1)
	if !due.IsZero() {
		tag = uint64(due.Unix()+secondsFrom1900To1970)<<32 | uint64(due.Nanosecond())<<32/1e9
	}
	data := binary.BigEndian.AppendUint64([]byte(bundleMark), tag)
	for _, element := range elements {
		data = append(binary.BigEndian.AppendUint32(data, uint32(len(element))), element...)
	}
	return data
}

var atOnce time.Time

func (c *client) write(packets ...[]byte) {
	c.t.Helper()
	for _, packet := range packets {
		if _, err := c.conn.WriteToUDPAddrPort(packet, c.to.Addr()); err != nil {
			c.t.Fatal(err)
		}
	}
}

func (c *client) send(lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		c.write(typed(line))
	}
}

func (c *client) read() Message {
	c.t.Helper()
	buffer := make([]byte, 4096)
	_ = c.conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	n, err := c.conn.Read(buffer)
	if err != nil {
		c.t.Fatal(err)
	}
	m, err := Decode(buffer[:n])
	if err != nil {
		c.t.Fatal(err)
	}
	return m
}

func lineOf(m Message) string { return strings.TrimSpace(m.Address + " " + configs.TextOf(m.Args)) }

// until reads up to and including a line that starts with the text.
func (c *client) until(start string) (lines []string) {
	c.t.Helper()
	for {
		if lines = append(lines, lineOf(c.read())); strings.HasPrefix(lines[len(lines)-1], start) {
			return lines
		}
	}
}

// replies returns what comes back before the reply to one more question, which marks the end.
func (c *client) replies() (messages []Message) {
	c.t.Helper()
	c.send("/continuo/get/gather")
	for m := c.read(); m.Address != toValue+"gather"; m = c.read() {
		messages = append(messages, m)
	}
	return messages
}

func (c *client) lines() (lines []string) {
	c.t.Helper()
	for _, m := range c.replies() {
		lines = append(lines, lineOf(m))
	}
	return lines
}

func (c *client) expect(want ...string) {
	c.t.Helper()
	if got := c.lines(); !slices.Equal(got, want) {
		c.t.Errorf("got %q\nwant %q", got, want)
	}
}

func (c *client) expectError(part string) {
	c.t.Helper()
	if got := c.lines(); len(got) != 1 || !strings.HasPrefix(got[0], toError) || !strings.Contains(got[0], part) {
		c.t.Errorf("got %q, want an error with %q", got, part)
	}
}
