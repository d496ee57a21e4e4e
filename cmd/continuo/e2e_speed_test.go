//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"continuo/bridge/osc"
	"continuo/model"
	"continuo/ports/rig"
)

// echoVariable turns the test program into the bare UDP echo that OSC is compared with.
const echoVariable = "CONTINUO_UDP_ECHO"

func echoUDP() {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("osc %s\nready\n", conn.LocalAddr())
	for buffer := make([]byte, 4096); ; {
		if n, from, err := conn.ReadFromUDPAddrPort(buffer); err == nil {
			_, _ = conn.WriteToUDPAddrPort(buffer[:n], from)
		}
	}
}

// BenchmarkOSCRoundTrip times requests from another process up to their last reply, in turns with a bare echo.
func BenchmarkOSCRoundTrip(b *testing.B) {
	echo := &runningDaemon{Process: rig.Start(b, "env", echoVariable+"=1", os.Args[0]), tb: b}
	echo.Await("ready")
	d := startDaemon(b, "--web", "0")
	daemon := d.dial()
	page, _, err := websocket.Dial(b.Context(), strings.TrimSuffix(d.printed("web"), "/")+"/live", nil) //nolint:bodyclose // the library closes it
	if err != nil {
		b.Fatal(err)
	}
	page.SetReadLimit(-1)
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = page.Read(b.Context())
		}
	}()
	const barsInAnHour = 1800
	for bar := range barsInAnHour {
		daemon.send("hear", []string{"C", "Am", "Dm7", "G7", "Em", "F", "Bb"}[bar*bar%7])
		daemon.send("get/mode")
		if _, err := daemon.Read(daemon.buffer); err != nil {
			b.Fatal(err)
		}
	}
	type request struct {
		name   string
		peer   *oscPeer
		packet []byte
		last   string // the address that ends the reply
		times  []float64
	}
	ask := func(name, last string, args ...any) request {
		return request{name: strings.Split(name, "/")[0], peer: daemon, packet: osc.Encode("/continuo/"+name, args...), last: "/continuo/" + last}
	}
	requests := []request{
		{name: "echo", peer: echo.dial(), packet: osc.Encode("/continuo/get/mode")},
		ask("get/mode", "value"), ask("set/amount", "value", float32(0.5)), ask("embed", "embedding", "G7"),
		ask("nearest", "found", slices.Repeat([]any{float32(0.1)}, model.Dimensions)...), ask("reharmonise", "reharmonised", "G7"),
		ask("predict", "done"), ask("melody", "expected"), ask("next", "frame"), ask("status", "done"), ask("continue", "done", int32(4)),
	}
	for b.Loop() {
		for i := range requests {
			r := &requests[i]
			_ = r.peer.SetDeadline(time.Now().Add(30 * time.Second))
			for range 100 {
				start := time.Now()
				_, err := r.peer.Write(r.packet)
				for ended := false; !ended && err == nil; {
					_, err = r.peer.Read(r.peer.buffer)
					ended = bytes.HasPrefix(r.peer.buffer, []byte(r.last))
				}
				if r.times = append(r.times, time.Since(start).Seconds()*1e6); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, r := range requests {
		slices.Sort(r.times)
		b.ReportMetric(percentile(r.times, 0.5), r.name+"-p50-µs")
		b.ReportMetric(percentile(r.times, 0.99), r.name+"-p99-µs")
	}
}
