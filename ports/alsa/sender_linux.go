package alsa

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"continuo/model/music"
	"continuo/ports/internal/patchbay"
)

const (
	sysexPiece = 256                    // bytes an event, as the kernel's own drivers cut them
	burst      = 64                     // cells sent between two looks at the listeners' queues
	patience   = 500 * time.Millisecond // how long a listener has to read one burst
)

// sender writes messages no faster than listening programs read them: by
// default their queues hold 200 cells, and an overflow loses all of those.
// A listener that has stopped reading holds up the others at most once, and
// not at all at the pace of ordinary playing.
type sender struct {
	seq           *sequencer
	credit        int // cells left of this burst
	burstBegan    time.Time
	stalled       [256]bool // by client
	bytes, packet []byte
}

func (s *sender) write(m music.Message) {
	from := s.seq.own[patchbay.Out]
	if m.Status != music.StatusSysex {
		e := encode(m, from)
		s.packet = append(s.packet[:0], e[:]...)
		s.flush()
		return
	}
	s.bytes = m.AppendTo(s.bytes[:0])
	for piece := range slices.Chunk(s.bytes, sysexPiece) {
		s.packet = appendSysex(s.packet[:0], piece, from)
		s.flush()
	}
}

func (s *sender) flush() {
	if s.credit < cells(len(s.packet)) {
		s.awaitRoom()
		s.credit, s.burstBegan = burst, time.Now()
	}
	s.credit -= cells(len(s.packet))
	// An error means that one listener is full or gone. The others have the
	// event, and would get it twice from os.File, which tries again.
	_ = s.seq.raw.Control(func(fd uintptr) { _, _ = unix.Write(int(fd), s.packet) })
}

func (s *sender) awaitRoom() {
	deadline := s.burstBegan.Add(patience)
	for _, listener := range s.seq.subscribed(patchbay.Out) {
		for !s.hasRoom(listener.client) && !s.stalled[listener.client] && time.Now().Before(deadline) {
			time.Sleep(200 * time.Microsecond)
		}
		s.stalled[listener.client] = !s.hasRoom(listener.client)
	}
}

// hasRoom is true for devices, which have no queue of this kind.
func (s *sender) hasRoom(client uint8) bool {
	pool := clientPool{client: int32(client)}
	return ioctl(s.seq, getClientPool, &pool) != nil || pool.inputFree >= min(pool.input, burst)
}
