package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"go.uber.org/goleak"

	"continuo/daemon/demo"
	"continuo/daemon/live"
	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/ports"
	"continuo/ports/memory"
	"continuo/ports/midifile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const markup = `<img src=x onerror="window.injected=1">`

// sharedAtlas saves each test from laying out the built-in model's map again.
var sharedAtlas = sync.OnceValue(func() *atlas.Atlas {
	m, err := saved.Open(saved.Default)
	if err != nil {
		panic(err)
	}
	return atlas.New(m.Network, m.Vocabulary)
})

// namedPort has markup for a name.
type namedPort struct{ *memory.Port }

func (p namedPort) Info() ports.Info {
	info := p.Port.Info()
	info.In = markup
	return info
}

type rig struct {
	*Server
	t    *testing.T
	port *memory.Port
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) *rig {
	r := &rig{t: t}
	session, err := live.Start(live.Options{Open: func(o ports.Options) (ports.Port, error) {
		r.port = memory.Open(o)
		return namedPort{r.port}, nil
	}})
	check(t, err)
	t.Cleanup(func() { session.Close() })
	r.listen("127.0.0.1:0", session)
	return r
}

func (r *rig) listen(address string, session *live.Session) {
	server, err := Listen(address, session, netip.AddrPort{})
	check(r.t, err)
	r.Server = server
	r.t.Cleanup(server.Close)
}

func (r *rig) withMap() *rig {
	r.mapping.Lock()
	defer r.mapping.Unlock()
	r.mapped, r.atlas = r.session.Model(), sharedAtlas()
	return r
}

// request takes headers as name and value in turn.
func (r *rig) request(method, path, body string, headers ...string) (int, string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.URL()+path, strings.NewReader(body))
	check(r.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	check(r.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(r.t, err)
	return response.StatusCode, string(data)
}

func (r *rig) until(what string, done func(*live.Status) bool) {
	r.t.Helper()
	for begun := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		status, err := r.session.Status()
		if check(r.t, err); done(&status) {
			return
		}
		if time.Since(begun) > 30*time.Second {
			r.t.Fatalf("waited in vain until %s: %v", what, status.Facts())
		}
	}
}

// visitor is a page without a browser.
type visitor struct {
	t      *testing.T
	socket *websocket.Conn
	unread []object
}

func (r *rig) dial() (*visitor, error) {
	socket, _, err := websocket.Dial(r.t.Context(), r.URL()+"live", nil) //nolint:bodyclose // Dial closes it
	if err == nil {
		socket.SetReadLimit(-1)
		r.t.Cleanup(func() { _ = socket.CloseNow() })
	}
	return &visitor{t: r.t, socket: socket}, err
}

func (r *rig) visit() *visitor {
	v, err := r.dial()
	check(r.t, err)
	v.await("state", "")
	return v
}

func (v *visitor) say(commands ...string) {
	for _, text := range commands {
		check(v.t, v.socket.Write(v.t.Context(), websocket.MessageText, []byte(text)))
	}
}

// await skips to the next message of a type whose printed form holds some text.
func (v *visitor) await(kind, text string) object {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.t.Context(), 30*time.Second)
	defer cancel()
	for {
		for len(v.unread) > 0 {
			message := v.unread[0]
			if v.unread = v.unread[1:]; message["type"] == kind && strings.Contains(fmt.Sprint(message), text) {
				return message
			}
		}
		if err := wsjson.Read(ctx, v.socket, &v.unread); err != nil {
			v.t.Fatalf("no %s with %q: %v", kind, text, err)
		}
	}
}

// song is the demo phrase, on a track with markup for a name.
func song(t *testing.T) []byte {
	file := midifile.FromPiece(&music.Piece{Notes: demo.Phrase()}, demo.Tempo)
	file.Tracks = append(file.Tracks, midifile.Track{Events: []midifile.Event{midifile.Meta(0, midifile.MetaTrackName, markup)}})
	data, err := file.Bytes()
	check(t, err)
	return data
}
