//go:build gpu

package gpu

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"continuo/model/gpu/layout"
)

// holding is some of the device's memory, which is freed once nothing refers to the holding.
type holding struct {
	*builder
	parent *holding
}

// builder allocates, and lists the steps of a graph.
type builder struct {
	*Device
	steps    []func(cu.Stream) error
	releases []func() error
}

func (d *Device) hold(parent *holding, build func(*builder)) *holding {
	h := &holding{&builder{Device: d}, parent}
	d.settingUp(func() {
		build(h.builder)
		d.do("uploading", cu.Synchronize) // a graph's stream would not wait for the copies
	})
	// A failed device is left alone: it may never answer, and may yet write to pinned memory.
	runtime.AddCleanup(h, func(releases []func() error) {
		d.settingUp(func() {
			for _, release := range slices.Backward(releases) {
				d.do("freeing", release)
			}
		})
	}, h.releases)
	return h
}

func bytesOf[T any](values []T) int64 { return int64(len(values)) * int64(unsafe.Sizeof(values[0])) }

// upload returns a copy on the device, or null for nothing.
func upload[T any](b *builder, values []T) cu.DevicePtr {
	if len(values) == 0 {
		return 0
	}
	there := get(b.Device, "allocating", func() (cu.DevicePtr, error) { return cu.MemAlloc(bytesOf(values)) })
	b.releases = append(b.releases, func() error { return cu.MemFree(there) })
	b.do("uploading", func() error { return cu.MemcpyHtoD(there, unsafe.Pointer(&values[0]), bytesOf(values)) })
	return there
}

func (b *builder) zeros(floats int) cu.DevicePtr { return upload(b, make([]float32, floats)) }

func pin[T any](b *builder, count int) []T {
	values := make([]T, count)
	memory := get(b.Device, "pinning", func() (unsafe.Pointer, error) { return allocatePinned(int(bytesOf(values))) })
	if memory == nil {
		return values
	}
	b.releases = append(b.releases, func() error { return cu.MemFreeHost(memory) })
	return append(unsafe.Slice((*T)(memory), count)[:0], values...)
}

// launch adds a kernel on a grid of blocks. Its arguments are pointers, ints and bools.
func (b *builder) launch(name string, x, y int, arguments ...any) {
	kernel, cells := b.function(name), make([]unsafe.Pointer, len(arguments))
	for i, argument := range arguments {
		cell := new(uint64) // cu reads eight bytes of each
		switch argument := argument.(type) {
		case int:
			*cell = uint64(argument)
		case bool:
			if argument {
				*cell = 1
			}
		default:
			*cell = uint64(argument.(cu.DevicePtr))
		}
		cells[i] = unsafe.Pointer(cell)
	}
	b.steps = append(b.steps, func(s cu.Stream) error { return kernel.Launch(x, y, 1, layout.Threads, 1, 1, 0, s, cells) })
}

// call is one graph: it sends some values, runs kernels and fetches the results.
// It belongs to one goroutine, and does not allocate.
type call[In, Out any] struct {
	*holding
	in     []In
	out    []Out
	stream cu.Stream
	graph  graph
	busy   bool
}

// newCall has room for so many values in and out. kernels may use the parent's memory.
func newCall[In, Out any](parent *holding, ins, outs int, kernels func(b *builder, in, out cu.DevicePtr)) *call[In, Out] {
	c := &call[In, Out]{}
	c.holding = parent.hold(parent, func(b *builder) {
		in, out := pin[In](b, ins), pin[Out](b, outs)
		inThere, outThere := upload(b, in), upload(b, out)
		b.steps = append(b.steps, func(s cu.Stream) error { return cu.MemcpyHtoDAsync(inThere, unsafe.Pointer(&in[0]), bytesOf(in), s) })
		kernels(b, inThere, outThere)
		b.steps = append(b.steps, func(s cu.Stream) error { return cu.MemcpyDtoHAsync(unsafe.Pointer(&out[0]), outThere, bytesOf(out), s) })
		stream := get(b.Device, "making a stream", func() (cu.Stream, error) { return cu.MakeStream(cu.NonBlocking) })
		graph, patience := b.capture(stream, b.steps), b.Patience
		b.releases = append(b.releases, stream.Destroy, graph.destroy, func() error { return await(stream, patience) })
		c.in, c.out, c.stream, c.graph = in, out, stream, graph
	})
	return c
}

// begin starts the call, once any earlier one has ended.
func (c *call[In, Out]) begin(in []In) {
	if c.wait(nil) {
		copy(c.in, in)
		c.within(func() { c.busy = c.do("launching", func() error { return c.graph.launch(c.stream) }) })
	}
}

// wait copies out the results, or returns false and leaves out alone.
func (c *call[In, Out]) wait(out []Out) bool {
	defer runtime.KeepAlive(c)
	if c.busy {
		c.within(func() { c.do("running", func() error { return await(c.stream, c.Patience) }) })
	}
	if c.busy = false; c.Err() != nil {
		return false
	}
	copy(out, c.out)
	return true
}

func (c *call[In, Out]) run(in []In, out []Out) bool {
	c.begin(in)
	return c.wait(out)
}

func one[T any](value *T) []T { return unsafe.Slice(value, 1) }

// inBatches returns a function for any goroutine, which gives one result for each of any number of values.
func inBatches[In, Out any](build func() *call[In, Out]) func([]In, []Out) bool {
	var turn sync.Mutex
	built := sync.OnceValue(build)
	return func(in []In, out []Out) bool {
		turn.Lock()
		defer turn.Unlock()
		c := built()
		for from := 0; from < len(in); from += len(c.in) {
			if !c.run(in[from:], out[from:]) {
				return false
			}
		}
		return true
	}
}
