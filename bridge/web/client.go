package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/sync/errgroup"

	"continuo/daemon/live"
)

const (
	// patience is how long a browser may stall before it is dropped, and its notes released. It reconnects when it can.
	patience  = 5 * time.Second
	heartbeat = 2 * time.Second
)

// object is one message to the page; page/types.js describes them.
type object = map[string]any

// client is one open page.
type client struct {
	*Server
	socket *websocket.Conn
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	select {
	case s.pages <- struct{}{}:
		defer func() { <-s.pages }()
	default:
		http.Error(w, fmt.Sprintf("the limit is %d open pages", MaxPages), http.StatusServiceUnavailable)
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	c := &client{s, socket}
	news, chords := s.session.Subscribe(), s.session.Subscribe()
	defer news.Cancel()
	defer chords.Cancel()
	group, ctx := errgroup.WithContext(r.Context())
	group.Go(func() error { return c.obey(ctx) })
	group.Go(func() error { return c.relay(ctx, news) })
	group.Go(func() (err error) {
		defer func() { // it runs the model, whose failure must not stop the music
			if fault := recover(); fault != nil {
				err = fmt.Errorf("the model failed: %v", fault)
			}
		}()
		return c.trace(ctx, chords)
	})
	group.Go(func() error { return c.ping(ctx) })
	_ = group.Wait() // every way for a page to go is the same to the daemon
}

func (c *client) send(ctx context.Context, messages ...object) error {
	if len(messages) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return wsjson.Write(ctx, c.socket, messages)
}

// ping finds out that a tablet has gone to sleep or out of range. Scripts cannot see pings, so the page gets its own.
func (c *client) ping(ctx context.Context) error {
	for sleep(ctx, heartbeat) {
		waiting, cancel := context.WithTimeout(ctx, patience)
		err := c.socket.Ping(waiting)
		if cancel(); err == nil {
			err = c.send(ctx, object{"type": "alive"})
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// sleep reports false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// await returns the next updates, or none if wake comes first.
func await(ctx context.Context, sub *live.Subscription, spare []live.Update, wake <-chan time.Time) ([]live.Update, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case _, open := <-sub.Ready():
		if !open {
			return nil, live.ErrClosed
		}
	case <-wake:
	}
	return sub.Take(spare), nil
}
