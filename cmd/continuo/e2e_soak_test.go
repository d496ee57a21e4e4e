//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"continuo/bridge/osc"
	"continuo/model/music"
	"continuo/model/testkit"
	"continuo/ports/midifile"
	"continuo/ports/rig"
)

func percentile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(share*float64(len(sorted)-1))]
}

const floodRate = 20000 // messages a second

// flood sends OSC as a wall of controllers would: mostly settings, with questions and junk among them.
func flood(address string, stop <-chan struct{}) (sent, replies int) {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return 0, 0
	}
	_ = conn.(*net.UDPConn).SetReadBuffer(4 << 20)
	var reading sync.WaitGroup
	reading.Go(func() {
		for buffer := make([]byte, 4096); ; replies++ {
			if _, err := conn.Read(buffer); err != nil {
				return
			}
		}
	})
	var packets [][]byte // each has exactly one reply
	for i := range 1000 {
		switch {
		case i%100 == 0:
			packets = append(packets, osc.Encode("/continuo/reharmonise", "G7"))
		case i%100 == 50:
			packets = append(packets, []byte("junk"))
		case i%2 == 0:
			packets = append(packets, osc.Encode("/continuo/set/adventure", rand.Float32()))
		default:
			packets = append(packets, osc.Encode("/continuo/get/mode"))
		}
	}
	for start, tick := time.Now(), time.Tick(time.Millisecond); ; {
		select {
		case <-stop:
			time.Sleep(time.Second)
			conn.Close()
			reading.Wait()
			return sent, replies
		case <-tick:
			for ; sent < int(time.Since(start).Seconds()*floodRate); sent++ {
				_, _ = conn.Write(packets[sent%len(packets)]) // a loss shows in the count of replies
			}
		}
	}
}

// collections reads GODEBUG=gctrace=1: each collection's two pauses in milliseconds, and the MB that it kept.
func collections(trace string) (pauses, kept []float64) {
	number := func(text string) float64 {
		x, _ := strconv.ParseFloat(text, 64)
		return x
	}
	for _, gc := range regexp.MustCompile(`%: ([\d.]+)\+[\d.]+\+([\d.]+) ms clock.*->(\d+) MB`).FindAllStringSubmatch(trace, -1) {
		pauses, kept = append(pauses, number(gc[1]), number(gc[2])), append(kept, number(gc[3]))
	}
	return pauses, kept
}

// TestSoak plays every performance twice through JACK under a flood of OSC, sped up to fit the time that CONTINUO_SOAK gives.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(os.Getenv("CONTINUO_SOAK"))
	if err != nil {
		t.Skip("set CONTINUO_SOAK to a length, such as 10m")
	}
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(t, "performances"), "*.mid"))
	var files []*midifile.File
	var total time.Duration
	for _, path := range slices.Repeat(paths, 2) { // the first pass fills the take
		file, err := midifile.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files, total = append(files, file), total+file.Time(file.End())
	}
	speed := total.Seconds() / length.Seconds()
	builtBinary(t)
	t.Setenv("GODEBUG", "gctrace=1")
	rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--set", "thru=on")
	tap, peer := keyboardAndSynth(t, d), d.dial()
	_, atStart := collections(d.Output())

	stop := make(chan struct{})
	var flooding sync.WaitGroup
	var sent, replies, notes int
	address := d.printed("osc")
	flooding.Go(func() { sent, replies = flood(address, stop) })
	var resident []float64
	for i, file := range files {
		peer.send("preset", []string{"lounge", "default", "band", "noir", "fours"}[i%5])
		start := time.Now()
		for _, m := range file.Messages() {
			time.Sleep(time.Until(start.Add(time.Duration(float64(m.At) / speed))))
			if tap.Play(m.Message); m.StartsNote() {
				notes++
			}
		}
		resident = append(resident, d.residentMB())
	}
	close(stop)
	flooding.Wait()

	// No panic and no exit: each note must end by itself, once the last piece's pedal is up.
	tap.Play(music.Control(0, music.ControlSustain, 0))
	peer.send("set/mode", "suggest")
	d.awaitDoctor(fmt.Sprint(notes, " in"))
	awaitSilence(t, tap)
	pauses, _ := collections(d.Output())
	pauses = pauses[2*len(atStart):]
	var kept []float64
	for deadline := time.Now().Add(2 * time.Minute); len(kept) <= len(atStart)+len(pauses)/2; time.Sleep(time.Second) {
		if _, kept = collections(d.Output()); time.Now().After(deadline) {
			t.Fatal("no collection came in the silence afterwards")
		}
	}
	const takeMB, spareMB = 8, 8
	if slices.Max(kept) > atStart[len(atStart)-1]+takeMB+spareMB {
		t.Error("memory grew")
	}
	slices.Sort(pauses)
	t.Logf("%d performances, %v at %.1f times their speed; %d notes in, %d messages out", len(files), total.Round(time.Second), speed, notes, len(tap.Events()))
	if t.Logf("OSC: %d sent, %d answered", sent, replies); replies != sent {
		t.Error("OSC messages were lost")
	}
	t.Logf("resident MB after each piece: %.0f; kept by each collection: %v", resident, kept)
	t.Logf("every pause of the collector during the music, in ms: %v", pauses)
	t.Log(regexp.MustCompile(`(?m)^late .*`).FindString(d.doctor()))
}
