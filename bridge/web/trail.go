package web

import (
	"context"

	"continuo/bridge/web/chart"
	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model"
	"continuo/model/atlas"
	"continuo/model/harmony"
	"continuo/model/music"
	"continuo/model/saved"
)

const trailLength = 8

// trail is the last chords that were played, each with its transformed twin:
// what sounded in its place or, failing that, what would have.
type trail struct {
	path  atlas.Path
	twins []music.Keys // empty where a preview is wanted
	count int          // of all chords so far

	recipe  harmony.Recipe
	model   *saved.Model
	stream  model.Stream
	adviser *harmony.Adviser
}

// trace sends the trail as it grows, and again when the transform changes.
// It has a stream of its own, so that previews cost the live loop nothing.
func (c *client) trace(ctx context.Context, sub *live.Subscription) (err error) {
	var t trail
	var updates []live.Update
	for {
		if updates, err = await(ctx, sub, updates, nil); err != nil {
			return err
		}
		changed := false
		for i := range updates {
			changed = t.follow(&updates[i]) || changed
		}
		if !changed || t.count == 0 && t.model == nil {
			continue
		}
		settings, err := c.session.Settings()
		if err != nil {
			return err
		}
		m, a := c.currentAtlas()
		route := chart.RouteOf(a, "", t.path, t.preview(m, a, &settings))
		if err := c.send(ctx, object{"type": "trail", "steps": route.Steps}); err != nil {
			return err
		}
	}
}

// follow reports whether the trail may look different after an update.
func (t *trail) follow(u *live.Update) bool {
	switch r := &u.Report; {
	case u.Kind != live.Reported:
		return u.Kind == live.SettingChanged || u.Kind == live.ModelChanged
	case r.Kind == engine.Forgotten:
		t.path, t.twins, t.count = atlas.Path{}, nil, 0
	case r.Kind == engine.Heard:
		t.reach(r.Keys, r.Key)
	case r.Kind == engine.Reharmonised && !r.Original.Empty():
		t.reach(r.Original, r.Key)
		t.twins[len(t.twins)-1] = r.Keys
	default:
		return false
	}
	return true
}

func (t *trail) reach(keys music.Keys, key music.Key) {
	stops := t.path.Stops
	if len(stops) > 0 && stops[len(stops)-1].Keys == keys {
		return
	}
	old := max(len(stops)+1-trailLength, 0)
	t.count++
	t.twins = append(t.twins[old:], music.Keys{})
	t.path = atlas.Path{Stops: append(stops[old:], atlas.Stop{Keys: keys}), Key: key}
}

// preview fills in the twins that are missing, or all of them if the transform has changed.
func (t *trail) preview(m *saved.Model, a *atlas.Atlas, settings *configs.Settings) []music.Keys {
	if m != t.model {
		t.stream = m.Network.NewStream(model.Changes)
		t.adviser = harmony.NewAdviser(t.stream, a.Space)
	}
	recipe, cue := settings.Recipe(), model.Cue{Style: settings.Style}
	if t.model != nil && (m != t.model || recipe != t.recipe) {
		clear(t.twins)
	}
	t.model, t.recipe = m, recipe
	t.stream.Reset(cue)
	var heard music.KeyFinder
	for _, stop := range t.path.Stops {
		heard.Hear(stop.Keys, 1)
	}
	for i, stop := range t.path.Stops {
		if t.twins[i].Empty() {
			_, t.twins[i] = t.adviser.Advise(stop.Keys, &recipe, heard, t.count-len(t.twins)+i)
		}
		t.stream.Hear(music.Strike(stop.Keys), cue)
	}
	return t.twins
}
