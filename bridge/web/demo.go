package web

import (
	"context"
	"time"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/daemon/live"
	"continuo/model/music"
	"continuo/ports/midifile"
)

func (o *obeyer) startDemo(page context.Context) {
	ctx, cancel := context.WithCancel(page)
	done := make(chan struct{})
	o.stopDemo = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		// A page that cannot be told has gone, and its other goroutines notice.
		_ = o.send(page, object{"type": "demo", "on": true})
		playDemo(ctx, o.session)
		_ = o.send(page, object{"type": "demo", "on": false})
	}()
}

// playDemo keeps time here, since a browser slows the timers of a hidden tab.
func playDemo(ctx context.Context, session *live.Session) {
	piece := music.Piece{Notes: demo.Phrase()}
	if settings, err := session.Settings(); err == nil && settings.Mode == configs.Accompany {
		piece.Notes = demo.Melody()
	}
	player, start := hands{session: session}, time.Now()
	defer player.letGo()
	for _, m := range midifile.FromPiece(&piece, demo.Tempo).Messages() {
		if !sleep(ctx, m.At-time.Since(start)) || player.play(m.Message) != nil {
			return
		}
	}
}
