// Package outbox is the queue behind Port.Send.
package outbox

import (
	"sync/atomic"

	"continuo/model/music"
	"continuo/ports/internal/wire"
	"continuo/ports/ring"
)

// capacity has room for a note-off for every key of every channel, four times over.
const capacity = 4 * music.Channels * 128

// Queue takes events from one sender, for a back end to collect.
type Queue struct {
	*ring.Ring[music.Event]
	shut atomic.Bool
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{Ring: ring.New[music.Event](capacity)} }

// Send implements ports.Port. A malformed message is taken and dropped, since
// sending it again would not help.
func (q *Queue) Send(e music.Event) bool { return !q.IsShut() && (!wire.Valid(e.Message) || q.Push(e)) }

// Shut makes Send refuse events from now on.
func (q *Queue) Shut() { q.shut.Store(true) }

// IsShut reports whether Shut was called.
func (q *Queue) IsShut() bool { return q.shut.Load() }

// Writer is a Queue with a goroutine that writes each message as soon as it can.
type Writer struct {
	queue      *Queue
	wake, done chan struct{}
}

// NewWriter starts the only goroutine that will call write.
func NewWriter(write func(music.Message)) *Writer {
	w := &Writer{NewQueue(), make(chan struct{}, 1), make(chan struct{})}
	go func() {
		defer close(w.done)
		for range w.wake {
			last := w.queue.IsShut()
			for e, ok := w.queue.Pop(); ok; e, ok = w.queue.Pop() {
				write(e.Message)
			}
			if last {
				return
			}
		}
	}()
	return w
}

// Send implements ports.Port.
func (w *Writer) Send(e music.Event) bool {
	defer w.nudge()
	return w.queue.Send(e)
}

func (w *Writer) nudge() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Close returns when everything queued has been written.
func (w *Writer) Close() {
	w.queue.Shut()
	w.nudge()
	<-w.done
}
