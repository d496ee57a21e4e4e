package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"continuo/bridge/web/chart"
	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// A dropped file is worked on inside the daemon while it plays, so its limits are tighter than a command's.
const (
	MaxFileBytes  = 1 << 20
	MaxFileLength = time.Hour
)

// version is a dropped file, as it was or as Continuo has changed it.
type version struct {
	Route  *chart.Route `json:"route"`
	Times  []float64    `json:"times"` // of the route's steps, in seconds
	Tracks []string     `json:"tracks"`
	Events []fileEvent  `json:"events"`
	MIDI   []byte       `json:"midi"`
}

type fileEvent struct {
	In        float64 `json:"in"`
	Data      [3]byte `json:"data"`
	Generated bool    `json:"generated"`
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	which := configs.Spelling(r.PathValue("version"))
	if which != "original" && which != "reharmonised" && which != "continued" {
		http.Error(w, "a file comes back original, reharmonised or continued", http.StatusNotFound)
		return
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxFileBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, fmt.Sprintf("the page's limit is %d MiB; continuo reharmonise, render and map take larger files", MaxFileBytes>>20), http.StatusRequestEntityTooLarge)
		return
	}
	select {
	case s.files <- struct{}{}:
		defer func() { <-s.files }()
	case <-r.Context().Done():
		return
	}
	var result *version
	if err == nil {
		result, err = s.versionOf(data, which)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	writeJSON(w, result)
}

func (s *Server) versionOf(data []byte, which string) (*version, error) {
	input, err := midifile.Read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	piece := input.Piece("")
	if len(piece.Notes) == 0 {
		return nil, errors.New("the file has no notes, apart from any drums")
	}
	if end := input.End(); input.Time(end) > MaxFileLength || input.Beats(end) > music.Beats(300*MaxFileLength.Minutes()) {
		return nil, errors.New("the page's limit is an hour; continuo reharmonise, render and map take longer files")
	}
	settings, err := s.session.Settings()
	if err != nil {
		return nil, err
	}
	model, a := s.currentAtlas()
	output, path := input, atlas.Trace(&piece)
	var twin []music.Keys
	switch which {
	case "reharmonised":
		output, _ = render.Reharmonise(input, engine.NewMindIn(model.Network, a.Space), settings)
		changed := output.Piece("")
		twin = path.Twin(&changed)
	case "continued":
		settings.Mode, settings.Trigger, settings.Thru = configs.Continue, configs.TriggerPause, configs.ThruOn
		performance, err := render.Perform(input, engine.NewMindIn(model.Network, a.Space), settings)
		if err != nil {
			return nil, err
		}
		output = performance.File(input)
		longer := output.Piece("")
		path = atlas.Trace(&longer)
	}
	v := &version{Route: chart.RouteOf(a, "", path, twin), Tracks: []string{}, Events: eventsOf(output, input)}
	for _, stop := range path.Stops {
		v.Times = append(v.Times, output.Time(output.TickOf(stop.At)).Seconds())
	}
	for _, track := range input.Tracks {
		if name := strings.TrimSpace(track.Name()); name != "" {
			v.Tracks = append(v.Tracks, name)
		}
	}
	v.MIDI, err = output.Bytes()
	return v, err
}

// eventsOf returns what the page's synth plays of a file, and marks the notes that its source lacks.
func eventsOf(file, source *midifile.File) (events []fileEvent) {
	type strike struct {
		tick  midifile.Tick
		pitch music.Pitch
	}
	original := map[strike]bool{}
	for _, m := range source.Messages() {
		if m.StartsNote() {
			original[strike{m.Tick, m.Pitch()}] = true
		}
	}
	for _, m := range file.Messages() {
		if audible(m.Message) && m.Channel() != music.DrumChannel {
			events = append(events, fileEvent{m.At.Seconds(), [3]byte{m.Status, m.Data1, m.Data2}, !original[strike{m.Tick, m.Pitch()}]})
		}
	}
	return events
}
