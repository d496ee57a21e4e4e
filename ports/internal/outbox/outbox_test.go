package outbox

import (
	"testing"

	"go.uber.org/goleak"

	"continuo/model/music"
)

func TestAStuckWriterFillsTheQueueAndCloseEmptiesIt(t *testing.T) {
	defer goleak.VerifyNone(t)
	stuck, written, taken := make(chan struct{}), 0, 0
	w := NewWriter(func(m music.Message) {
		<-stuck
		if int(m.Pitch()) != written%128 {
			t.Errorf("message %d is %+v", written, m)
		}
		written++
	})
	send := func() bool {
		ok := w.Send(music.Event{Message: music.NoteOff(0, music.Pitch(taken%128))})
		if ok {
			taken++
		}
		return ok
	}
	if allocations := testing.AllocsPerRun(100, func() { send() }); allocations > 0 {
		t.Errorf("Send allocates %v times", allocations)
	}
	for send() {
	}
	close(stuck)
	w.Close()
	w.Close()
	if send() || taken < capacity || written != taken {
		t.Errorf("took %d and wrote %d", taken, written)
	}
}
