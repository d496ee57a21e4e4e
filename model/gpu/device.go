//go:build gpu

//nolint:gocritic // it flags the code that cgo writes around pointer arguments
package gpu

/*
#cgo LDFLAGS: -lcuda
#include <cuda.h>
*/
import "C"

import (
	_ "embed"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gorgonia.org/cu"

	"continuo/model/gpu/layout"
)

//go:embed kernels/kernels.ptx
var ptx string

// Device is the first CUDA device. Goroutines may share it. After its first
// error it takes no more work, and everything that was placed on it runs on the CPU.
type Device struct {
	Name string
	// Patience is how long a call may take before the device counts as hung. Set it before anything is placed.
	Patience time.Duration

	context cu.CUContext
	module  cu.Module
	// fanBlocks leaves a few processors room, so that a step need not wait for a fan to end.
	fanBlocks int
	// setup keeps allocating and freeing away from a graph's capture, which they would spoil. Calls never take it.
	setup  sync.Mutex
	fault  atomic.Pointer[error]
	failed chan struct{}
}

// Open compiles the kernels for the device, which takes up to a few seconds until the driver has cached them.
func Open() (*Device, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d := &Device{Patience: 500 * time.Millisecond, failed: make(chan struct{})}
	card := get(d, "finding a device", func() (cu.Device, error) { return cu.GetDevice(0) })
	d.Name = get(d, "naming the device", card.Name)
	d.context = get(d, "making a context", func() (cu.CUContext, error) { return card.MakeContext(cu.SchedAuto) })
	d.module = get(d, "loading the kernels, which need a driver for CUDA 12.9 or later", func() (cu.Module, error) { return cu.LoadData(ptx) })
	fan := d.function("lanesFan")
	processors := get(d, "counting processors", func() (int, error) { return card.Attribute(cu.MultiprocessorCount) })
	each := get(d, "fitting blocks", func() (int, error) { return fan.MaxActiveBlocksPerMultiProcessor(layout.Threads, 0) })
	d.fanBlocks = max(processors*each-4, 1)
	return d, d.Err()
}

// Err returns the error that stopped the device, if any has.
func (d *Device) Err() error {
	if fault := d.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// Failed is closed once Err has an error.
func (d *Device) Failed() <-chan struct{} { return d.failed }

// do makes one call to the driver, unless an earlier one has failed. Every call goes through it.
func (d *Device) do(what string, call func() error) bool {
	if d.Err() != nil {
		return false
	}
	err := call()
	if err != nil && d.fault.CompareAndSwap(nil, new(fmt.Errorf("CUDA, %s: %w", what, err))) {
		close(d.failed)
	}
	return err == nil
}

func get[T any](d *Device, what string, call func() (T, error)) (value T) {
	d.do(what, func() (err error) {
		value, err = call()
		return err
	})
	return value
}

// within runs work with the device's context on this thread.
func (d *Device) within(work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d.do("entering the context", func() error { return cu.SetCurrentContext(d.context) })
	work()
}

func (d *Device) settingUp(work func()) {
	d.setup.Lock()
	defer d.setup.Unlock()
	d.within(work)
}

func (d *Device) function(name string) cu.Function {
	return get(d, "finding "+name, func() (cu.Function, error) { return d.module.Function(name) })
}

// The rest is what cu does not wrap: pinned memory, graphs, and asking after a stream.

type graph struct{ exec C.CUgraphExec }

func failure(code C.CUresult) error {
	if code == C.CUDA_SUCCESS {
		return nil
	}
	var name *C.char
	if C.cuGetErrorName(code, &name) != C.CUDA_SUCCESS {
		return fmt.Errorf("error %d", code)
	}
	return fmt.Errorf("%s", C.GoString(name))
}

func handle(s cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(s.C())) }

func allocatePinned(bytes int) (memory unsafe.Pointer, err error) {
	err = failure(C.cuMemHostAlloc(&memory, C.size_t(bytes), 0))
	return memory, err
}

// capture makes a graph of what some steps put on a stream.
func (d *Device) capture(s cu.Stream, steps []func(cu.Stream) error) (g graph) {
	if !d.do("beginning a graph", func() error {
		return failure(C.cuStreamBeginCapture(handle(s), C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
	}) {
		return g
	}
	for _, step := range steps {
		d.do("adding to a graph", func() error { return step(s) })
	}
	var draft C.CUgraph
	d.do("ending a graph", func() error { return failure(C.cuStreamEndCapture(handle(s), &draft)) })
	d.do("preparing a graph", func() error { return failure(C.cuGraphInstantiateWithFlags(&g.exec, draft, 0)) })
	d.do("dropping a graph's draft", func() error { return failure(C.cuGraphDestroy(draft)) })
	return g
}

func (g graph) launch(s cu.Stream) error { return failure(C.cuGraphLaunch(g.exec, handle(s))) }

func (g graph) destroy() error { return failure(C.cuGraphExecDestroy(g.exec)) }

// await spins until a stream is idle. cuStreamSynchronize would wait for ever on a hung device, with notes sounding.
func await(s cu.Stream, patience time.Duration) error {
	for began := time.Now(); ; {
		late := time.Since(began) > patience // before asking, in case this thread is held up
		if code := C.cuStreamQuery(handle(s)); code != C.CUDA_ERROR_NOT_READY {
			return failure(code)
		}
		if late {
			return fmt.Errorf("no answer in %v", patience)
		}
	}
}
