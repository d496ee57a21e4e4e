package alsa

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"structs"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"continuo/ports"
	"continuo/ports/internal/patchbay"
)

// The types and numbers here follow <sound/asequencer.h>.

type address struct{ client, port uint8 }

func (a address) String() string { return fmt.Sprintf("%d:%d", a.client, a.port) }

var (
	announcer   = address{0, 1}
	subscribers = address{254, 253}
)

type clientInfo struct {
	_            structs.HostLayout
	client, kind int32
	name         [64]byte
	_            [116]byte
}

type clientPool struct {
	_                                                        structs.HostLayout
	client, output, input, outputRoom, outputFree, inputFree int32
	_                                                        [64]byte
}

type portInfo struct {
	_                  structs.HostLayout
	address            address
	name               [64]byte
	capabilities, kind uint32
	channels           int32
	_                  [4]int32
	_                  uintptr
	_                  [64]byte
}

type subscription struct {
	_            structs.HostLayout
	sender, dest address
	_            [76]byte
}

type subscriberQuery struct {
	_                  structs.HostLayout
	root               address
	kind, index, count int32
	found              address
	_                  [70]byte
}

// Requests, without the size of their argument.
const (
	getClientID   = 0x80005301
	getClientInfo = 0xC0005310
	setClientInfo = 0x40005311
	createPort    = 0xC0005320
	getPortInfo   = 0xC0005322
	subscribe     = 0x40005330
	getClientPool = 0xC000534B
	setClientPool = 0x4000534C
	getSubscriber = 0xC000534F
	getNextClient = 0xC0005351
	getNextPort   = 0xC0005352
)

// Capabilities and kinds of a port.
const (
	canRead        = 1 << 0
	canWrite       = 1 << 1
	openToReaders  = 1 << 5
	openToWriters  = 1 << 6
	noExport       = 1 << 7
	kindMIDI       = 1 << 1
	kindHardware   = 1 << 16
	kindSoftware   = 1 << 17
	kindProgram    = 1 << 20
	largestPool    = 2000 // cells of input; the default of 200 overflows in a burst
	sequencerPath  = "/dev/snd/seq"
	readable       = canRead | openToReaders
	writable       = canWrite | openToWriters
	beforeFirstOne = 255 // the port number from which getNextPort starts
)

// sequencer is our client of the sequencer. It is a patchbay.Graph.
type sequencer struct {
	file   *os.File
	raw    syscall.RawConn
	client uint8
	own    [2]address
	names  [2]string
}

func openSequencer() (*sequencer, error) {
	// Go's poller takes a non-blocking file, and Close then interrupts Read.
	file, err := os.OpenFile(sequencerPath, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		cure := "load the kernel module snd-seq"
		if errors.Is(err, os.ErrPermission) {
			cure = "join the group audio"
		}
		return nil, fmt.Errorf("the ALSA sequencer is %w (%w): %s", ports.ErrUnavailable, err, cure)
	}
	s, id := &sequencer{file: file}, int32(0)
	if s.raw, err = file.SyscallConn(); err == nil {
		err = ioctl(s, getClientID, &id)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the ALSA sequencer is %w: %w", ports.ErrUnavailable, err), file.Close())
	}
	s.client = uint8(id)
	return s, nil
}

func ioctl[T any](s *sequencer, request uintptr, argument *T) error {
	var errno syscall.Errno
	err := s.raw.Control(func(fd uintptr) {
		_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, request|unsafe.Sizeof(*argument)<<16, uintptr(unsafe.Pointer(argument)))
	})
	if errno != 0 {
		return errno
	}
	return err
}

// field cuts a name to fit the kernel's field, between characters.
func field(name string) (bytes [64]byte) {
	copy(bytes[:], strings.ToValidUTF8(name[:min(len(name), len(bytes)-1)], ""))
	return bytes
}

// register names the client, makes its ports and asks for hot-plug notices.
func (s *sequencer) register(o ports.Options) error {
	info, pool := clientInfo{client: int32(s.client)}, clientPool{client: int32(s.client)}
	if err := errors.Join(ioctl(s, getClientInfo, &info), ioctl(s, getClientPool, &pool)); err != nil {
		return err
	}
	info.name, pool.input = field(o.Name), largestPool
	if err := errors.Join(ioctl(s, setClientInfo, &info), ioctl(s, setClientPool, &pool)); err != nil {
		return err
	}
	s.names = [2]string{o.Name + " In", o.Name + " Out"}
	capabilities := [2]uint32{writable, readable}
	for side, named := range [2]string{o.In, o.Out} {
		if named != "" {
			capabilities[side] &^= openToReaders | openToWriters // only we connect it
		}
		var err error
		if s.own[side], err = s.createPort(s.names[side], capabilities[side]); err != nil {
			return err
		}
	}
	notices, err := s.createPort("Notices", canWrite|noExport)
	if err != nil {
		return err
	}
	return ioctl(s, subscribe, &subscription{sender: announcer, dest: notices})
}

func (s *sequencer) createPort(name string, capabilities uint32) (address, error) {
	port := portInfo{
		address: address{client: s.client}, name: field(name), channels: 16,
		capabilities: capabilities, kind: kindMIDI | kindSoftware | kindProgram,
	}
	err := ioctl(s, createPort, &port)
	return port.address, err
}

func peerOf(client *clientInfo, port *portInfo) ports.Peer {
	return ports.Peer{
		Name:     unix.ByteSliceToString(client.name[:]) + ":" + unix.ByteSliceToString(port.name[:]),
		Address:  port.address.String(),
		Hardware: port.kind&kindHardware != 0,
	}
}

func (s *sequencer) Own(side patchbay.Side) string { return s.names[side] }

func (s *sequencer) Peers(side patchbay.Side) (peers []ports.Peer) {
	needs := [2]uint32{readable, writable}[side]
	for client := (clientInfo{client: int32(announcer.client)}); ioctl(s, getNextClient, &client) == nil; {
		for port := (portInfo{address: address{uint8(client.client), beforeFirstOne}}); ioctl(s, getNextPort, &port) == nil; {
			if port.address.client != s.client && port.capabilities&(needs|noExport) == needs {
				peers = append(peers, peerOf(&client, &port))
			}
		}
	}
	return patchbay.NumberTwins(peers)
}

// subscribed returns the other end of each connection of one of our ports.
func (s *sequencer) subscribed(side patchbay.Side) (ends []address) {
	const readers, writers = 0, 1
	for query := (subscriberQuery{root: s.own[side], kind: [2]int32{writers, readers}[side]}); ioctl(s, getSubscriber, &query) == nil; query.index++ {
		ends = append(ends, query.found)
	}
	return ends
}

func (s *sequencer) Connected(side patchbay.Side) (connected []ports.Peer) {
	listed := map[string]ports.Peer{}
	for _, peer := range s.Peers(side) {
		listed[peer.Address] = peer
	}
	for _, end := range s.subscribed(side) {
		client, port := clientInfo{client: int32(end.client)}, portInfo{address: end}
		if peer, ok := listed[end.String()]; ok {
			connected = append(connected, peer)
		} else if ioctl(s, getClientInfo, &client) == nil && ioctl(s, getPortInfo, &port) == nil {
			connected = append(connected, peerOf(&client, &port))
		}
	}
	return connected
}

func (s *sequencer) Connect(side patchbay.Side, peer ports.Peer) error {
	var end address
	if _, err := fmt.Sscanf(peer.Address, "%d:%d", &end.client, &end.port); err != nil {
		return err
	}
	if side == patchbay.In {
		return ioctl(s, subscribe, &subscription{sender: end, dest: s.own[side]})
	}
	return ioctl(s, subscribe, &subscription{sender: s.own[side], dest: end})
}
