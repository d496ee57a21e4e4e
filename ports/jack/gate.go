//go:build linux && (amd64 || arm64)

package jack

import (
	"structs"
	"sync/atomic"
	"time"
)

// gate stands between libjack and the Go process callback, for two reasons.
// libjack ends the process thread at any instruction, which Go code cannot
// survive, so closing first shuts the gate. And the gate returns the 0 that
// JACK wants, where purego would allocate for a Go function's result.
type gate struct {
	_        structs.HostLayout
	callback atomic.Uintptr // a C function that takes the number of frames, or 0
	busy     atomic.Uint64
}

// passGate is the address of a JackProcessCallback, in assembly, whose argument is a *gate.
var passGate uintptr

// shut returns once no thread is in the callback, and none will enter.
func (g *gate) shut() {
	g.callback.Store(0)
	for g.busy.Load() != 0 {
		time.Sleep(100 * time.Microsecond)
	}
}
