package osc

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"sort"
	"time"
)

// MaxScheduled is how many bundles may wait for their time.
const MaxScheduled = 1024

// appointment is messages that wait. They wait as a bundle, which is smaller than its decoded form.
type appointment struct {
	packet
	tag Timetag
	due time.Time // on the monotonic clock
}

// appoint adds a message to the last appointment, or starts another if its time differs.
func appoint(list []appointment, from netip.AddrPort, raw []byte, tag Timetag, now time.Time) []appointment {
	if len(list) == 0 || list[len(list)-1].tag != tag {
		atOnce := binary.BigEndian.AppendUint64([]byte(bundleMark), 1)
		list = append(list, appointment{packet{atOnce, from}, tag, now.Add(tag.Time().Sub(now))})
	}
	data := &list[len(list)-1].data
	*data = append(binary.BigEndian.AppendUint32(*data, uint32(len(raw))), raw...)
	*data = append(*data, zeros[:-len(raw)&3]...)
	return list
}

// agenda holds appointments by time, and then by arrival.
type agenda struct {
	waiting []appointment
	timer   *time.Timer
}

func newAgenda() *agenda {
	a := &agenda{timer: time.NewTimer(time.Hour)}
	a.timer.Stop()
	return a
}

func (a *agenda) add(list []appointment) {
	for _, next := range list {
		after := sort.Search(len(a.waiting), func(i int) bool { return a.waiting[i].tag > next.tag })
		a.waiting = slices.Insert(a.waiting, after, next)
		a.wind()
	}
}

// pop removes the first appointment, if it is due.
func (a *agenda) pop() (packet, bool) {
	if len(a.waiting) == 0 || time.Until(a.waiting[0].due) > 0 {
		return packet{}, false
	}
	first := a.waiting[0].packet
	a.waiting = slices.Delete(a.waiting, 0, 1)
	return first, true
}

func (a *agenda) wind() {
	if len(a.waiting) == 0 {
		a.timer.Stop()
	} else {
		a.timer.Reset(time.Until(a.waiting[0].due))
	}
}

func (a *agenda) clear() { a.waiting = nil }
