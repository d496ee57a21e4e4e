//go:build linux && (amd64 || arm64)

package jack

import (
	"structs"
	"sync/atomic"
	"time"
)

// gate is the state of the process callback, which is in assembly. In each
// cycle it finds the buffers and clears the output, and then calls Go only if
// there is input or Go has asked. Entering Go wakes the runtime's monitor,
// which in every cycle would cost an idle port about 3% of a core. Also,
// libjack ends the process thread at any instruction, which Go code cannot
// survive, so closing first shuts the gate.
type gate struct {
	_        structs.HostLayout
	callback atomic.Uintptr // a C function that takes the number of frames; 0 when shut
	busy     atomic.Uint64
	wanted   atomic.Uint64 // not 0 if the callback should run even with no input

	portBuffer, clearBuffer, eventCount uintptr // from libjack
	inPort, outPort                     uintptr
	inBuffer, outBuffer                 uintptr // this cycle's
}

// passGate is the address of a JackProcessCallback whose argument is a *gate.
var passGate uintptr

// shut returns once no thread is in the callback, and none will enter.
func (g *gate) shut() {
	g.callback.Store(0)
	for g.busy.Load() != 0 {
		time.Sleep(100 * time.Microsecond)
	}
}
