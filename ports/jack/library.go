//go:build linux && (amd64 || arm64)

package jack

import (
	"errors"
	"fmt"
	"structs"
	"sync"

	"github.com/ebitengine/purego"

	"continuo/ports"
)

// Values from <jack/types.h>.
const (
	noStartServer = 1
	isInput       = 1
	isOutput      = 2
	isPhysical    = 4
	midiType      = "8 bit raw midi"
)

// midiEvent is a jack_midi_event_t.
type midiEvent struct {
	_      structs.HostLayout
	offset uint32
	size   uintptr
	bytes  *byte
}

// semaphore is a sem_t.
type semaphore [4]uint64

// library is libjack.
type library struct {
	clientOpen         func(name string, options int32, status *int32) uintptr
	clientClose        func(client uintptr) int32
	activate           func(client uintptr) int32
	sampleRate         func(client uintptr) uint32
	setProcessCallback func(client, callback uintptr, argument *gate) int32
	onShutdown         func(client, callback uintptr, argument *semaphore)
	portRegister       func(client uintptr, name, kind string, flags, bufferSize uint64) uintptr
	portName           func(port uintptr) string
	portByName         func(client uintptr, name string) uintptr
	portFlags          func(port uintptr) int32
	getPorts           func(client uintptr, namePattern, kindPattern string, flags uint64) **byte
	portConnections    func(port uintptr) **byte
	connect            func(client uintptr, source, destination string) int32
	free               func(list **byte)
	setErrorFunction   func(callback uintptr)
	setInfoFunction    func(callback uintptr)
	semInit            func(s *semaphore, shared, value int32) int32
	semTryWait         func(s *semaphore) int32

	// The process thread calls these by address, which does not allocate.
	lastFrameTime, framesSinceCycleStart, portBuffer uintptr
	eventCount, lostEventCount, eventGet             uintptr
	clearBuffer, maxEventSize, eventWrite            uintptr

	// libjack cancels its threads at any instruction, which Go code cannot
	// survive. So these functions from libc stand in for callbacks: semPost
	// raises a flag, and strlen does nothing with a message.
	semPost, strlen uintptr
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	handle, err := purego.Dlopen("libjack.so.0", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("JACK is %w: libjack.so.0 is not installed", ports.ErrUnavailable)
	}
	l := new(library)
	for name, target := range map[string]any{
		"jack_client_open": &l.clientOpen, "jack_client_close": &l.clientClose, "jack_activate": &l.activate,
		"jack_get_sample_rate": &l.sampleRate, "jack_set_process_callback": &l.setProcessCallback,
		"jack_on_shutdown": &l.onShutdown, "jack_port_register": &l.portRegister, "jack_port_name": &l.portName,
		"jack_port_by_name": &l.portByName, "jack_port_flags": &l.portFlags, "jack_get_ports": &l.getPorts,
		"jack_port_get_connections": &l.portConnections, "jack_connect": &l.connect, "jack_free": &l.free,
		"jack_set_error_function": &l.setErrorFunction, "jack_set_info_function": &l.setInfoFunction,
		"jack_last_frame_time": &l.lastFrameTime, "jack_frames_since_cycle_start": &l.framesSinceCycleStart,
		"jack_port_get_buffer": &l.portBuffer, "jack_midi_get_event_count": &l.eventCount,
		"jack_midi_get_lost_event_count": &l.lostEventCount, "jack_midi_event_get": &l.eventGet,
		"jack_midi_clear_buffer": &l.clearBuffer, "jack_midi_max_event_size": &l.maxEventSize,
		"jack_midi_event_write": &l.eventWrite,
		"sem_init":              &l.semInit, "sem_trywait": &l.semTryWait, "sem_post": &l.semPost, "strlen": &l.strlen,
	} {
		symbol, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("JACK is %w: libjack has no %s", ports.ErrUnavailable, name), purego.Dlclose(handle))
		}
		if address, ok := target.(*uintptr); ok {
			*address = symbol
		} else {
			purego.RegisterFunc(target, symbol)
		}
	}
	l.setErrorFunction(l.strlen)
	l.setInfoFunction(l.strlen)
	return l, nil
})
