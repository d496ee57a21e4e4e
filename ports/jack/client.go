//go:build linux && (amd64 || arm64)

package jack

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"continuo/ports"
	"continuo/ports/internal/patchbay"
)

// client is one connection to a server. It is a patchbay.Graph.
type client struct {
	*library
	handle   uintptr
	own      [2]uintptr
	shutdown semaphore
}

// longestName fits every JACK; the first allowed 32 bytes, and a clash adds "-01".
const longestName = 29

func openClient(name string) (*client, error) {
	l, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	name = strings.NewReplacer(":", "_", "/", "_").Replace(strings.ToLower(name))
	var status int32
	handle := l.clientOpen(strings.ToValidUTF8(name[:min(len(name), longestName)], ""), noStartServer, &status)
	if handle == 0 {
		return nil, fmt.Errorf("JACK is %w: no server is running", ports.ErrUnavailable)
	}
	return &client{library: l, handle: handle}, nil
}

// start makes the ports, and has the server pass the gate in every cycle.
func (c *client) start(g *gate) error {
	c.own[patchbay.In] = c.portRegister(c.handle, "in", midiType, isInput, 0)
	c.own[patchbay.Out] = c.portRegister(c.handle, "out", midiType, isOutput, 0)
	if c.own[patchbay.In] == 0 || c.own[patchbay.Out] == 0 {
		return errors.New("the JACK server has no room for two more ports")
	}
	c.semInit(&c.shutdown, 0, 0)
	c.onShutdown(c.handle, c.semPost, &c.shutdown)
	g.portBuffer, g.clearBuffer, g.eventCount = c.portBuffer, c.clearBuffer, c.eventCount
	g.inPort, g.outPort = c.own[patchbay.In], c.own[patchbay.Out]
	if c.setProcessCallback(c.handle, passGate, g) != 0 || c.activate(c.handle) != 0 {
		return errors.New("the JACK server refused to run the client")
	}
	return nil
}

// abandoned reports, once, that the server has stopped or thrown the client out.
func (c *client) abandoned() bool { return c.semTryWait(&c.shutdown) == 0 }

// close frees the client even if the server has gone.
func (c *client) close() {
	c.clientClose(c.handle)
	runtime.KeepAlive(c) // libjack held a pointer into it
}

func (c *client) Own(side patchbay.Side) string { return c.portName(c.own[side]) }

func (c *client) Peers(side patchbay.Side) []ports.Peer {
	return c.peersIn(c.getPorts(c.handle, "", midiType, [2]uint64{isOutput, isInput}[side]), c.own[1-side])
}

func (c *client) Connected(side patchbay.Side) []ports.Peer {
	return c.peersIn(c.portConnections(c.own[side]), 0)
}

// peersIn reads and frees a list of port names.
func (c *client) peersIn(list **byte, except uintptr) (peers []ports.Peer) {
	if list == nil {
		return nil
	}
	defer c.free(list)
	for next := list; *next != nil; next = (**byte)(unsafe.Add(unsafe.Pointer(next), unsafe.Sizeof(*next))) {
		name := unix.BytePtrToString(*next)
		if port := c.portByName(c.handle, name); port != 0 && (except == 0 || name != c.portName(except)) {
			peers = append(peers, ports.Peer{Name: name, Hardware: c.portFlags(port)&isPhysical != 0 && !patchbay.IsLoopback(name)})
		}
	}
	return peers
}

func (c *client) Connect(side patchbay.Side, peer ports.Peer) error {
	source, destination := peer.Name, c.Own(side)
	if side == patchbay.Out {
		source, destination = destination, source
	}
	if status := c.connect(c.handle, source, destination); status != 0 && syscall.Errno(status) != syscall.EEXIST {
		return errors.New("the JACK server refused")
	}
	return nil
}
