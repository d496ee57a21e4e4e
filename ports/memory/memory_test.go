package memory

import (
	"slices"
	"testing"

	"continuo/model/music"
	"continuo/ports"
)

func TestAnEchoThroughMemory(t *testing.T) {
	var port *Port
	var notices []ports.NoticeKind
	port = Open(ports.Options{
		Receive: func(e music.Event) { port.Send(e) },
		Notify:  func(n ports.Notice) { notices = append(notices, n.Kind) },
	})
	note := music.Event{At: 5, Message: music.NoteOn(0, 60, 1)}
	port.Deliver(note)
	port.SetFull(true)
	port.Play(music.NoteOn(0, 61, 1))
	port.SetFull(false)
	port.Notify(ports.InputLost)
	port.Close()
	port.Play(music.NoteOn(0, 62, 1))
	if info := port.Info(); !slices.Equal(port.Sent(), []music.Event{note}) || len(notices) != 1 || info.InConnected || !info.OutConnected {
		t.Errorf("sent %v, notices %v, %+v", port.Sent(), notices, info)
	}
}
