// Package web serves the live page and OSCQuery.
//
// Each page has a WebSocket (client.go), whose goroutines read their own
// subscriptions to the session, so a slow browser holds up nobody else.
package web

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"continuo/bridge/web/chart"
	"continuo/bridge/web/oscquery"
	"continuo/bridge/web/page"
	"continuo/daemon/live"
	"continuo/model/atlas"
	"continuo/model/saved"
)

// Server is the web front end.
type Server struct {
	session  *live.Session
	listener net.Listener
	http     http.Server
	stop     context.CancelFunc
	served   chan struct{}

	sockets      sync.RWMutex // read-locked for each page, so that Close can wait for them all
	pages, files chan struct{}

	mapping sync.Mutex
	mapped  *saved.Model
	atlas   *atlas.Atlas
}

// MaxPages is how many pages may be open at once.
const MaxPages = 16

// Listen serves on a TCP address. OSCQuery sends its clients to osc, unless
// that is not valid. Nothing is computed until a page is opened.
func Listen(address string, session *live.Session, osc netip.AddrPort) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{
		session: session, listener: listener, stop: stop, served: make(chan struct{}),
		pages: make(chan struct{}, MaxPages), files: make(chan struct{}, 1),
	}
	s.http = http.Server{
		Handler:           guard(address, s.routes(oscquery.Handler(session.Settings, osc))),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
	}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // it returns only when closed
	}()
	return s, nil
}

// URL returns the page's address, for a browser on this computer.
func (s *Server) URL() string {
	address := s.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return "http://" + address.String() + "/"
}

// Close disconnects every page. Closing twice is harmless.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
	<-s.served
	s.sockets.Lock()
	defer s.sockets.Unlock()
}

func (s *Server) routes(query http.Handler) http.Handler {
	mux, files := http.NewServeMux(), http.FileServerFS(page.Files)
	mux.Handle("GET /", files)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if oscquery.Wanted(r) {
			query.ServeHTTP(w, r)
		} else {
			files.ServeHTTP(w, r)
		}
	})
	mux.Handle("GET /continuo", query)
	mux.Handle("GET /continuo/", query)
	mux.HandleFunc("GET /map", func(w http.ResponseWriter, _ *http.Request) {
		_, a := s.currentAtlas()
		writeJSON(w, chart.MapOf(a))
	})
	mux.HandleFunc("GET /take", s.serveTake)
	mux.HandleFunc("POST /file/{version}", s.serveFile)
	mux.HandleFunc("GET /live", func(w http.ResponseWriter, r *http.Request) {
		s.sockets.RLock()
		defer s.sockets.RUnlock()
		s.servePage(w, r)
	})
	return mux
}

// currentAtlas lays the map out when it is first wanted, and again for a new model.
func (s *Server) currentAtlas() (*saved.Model, *atlas.Atlas) {
	s.mapping.Lock()
	defer s.mapping.Unlock()
	if model := s.session.Model(); model != s.mapped {
		s.mapped, s.atlas = model, atlas.New(model.Network, model.Vocabulary)
	}
	return s.mapped, s.atlas
}

func (s *Server) serveTake(w http.ResponseWriter, _ *http.Request) {
	var data []byte
	file, err := s.session.Take()
	if err == nil {
		data, err = file.Bytes()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	w.Header().Set("Content-Type", "audio/midi")
	w.Header().Set("Content-Disposition", `attachment; filename="continuo-take.mid"`)
	_, _ = w.Write(data) // only a browser that has gone can fail it
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
