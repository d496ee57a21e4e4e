package osc

import (
	"time"

	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model"
	"continuo/model/music"
)

func serveGet(r *request) (err error) {
	if r.server.settings, err = r.session.Settings(); err == nil {
		r.server.tell(r.from, r.route.setting)
	}
	return err
}

const usualPredictions, mostPredictions = 3, 32

func servePredict(r *request) error {
	count := usualPredictions
	if r.more() {
		count = r.whole("COUNT", 1, mostPredictions)
	}
	predictions := make([]engine.Prediction, count)
	var key music.Key
	if err := r.do(func(e *engine.Engine, _ time.Duration) { predictions, key = e.Predict(predictions), e.Key() }); err != nil {
		return err
	}
	for i, p := range predictions {
		r.server.sendChord(r.from, toPrediction, p.Chord.Name(key), p.Keys, int32(i+1), p.Chance)
	}
	r.done()
	return nil
}

// A long reply comes in bursts, since a client's socket usually has room for only some 250 packets.
const burstLength, burstGap = 64, 2 * time.Millisecond

func serveContinue(r *request) error {
	length := music.Beats(r.number("BEATS", 0, live.MaxBeats))
	err := r.end()
	if err != nil {
		return err
	}
	var notes []music.Note
	r.server.meanwhile(func(begun func()) { notes, err = r.session.Continue(length, begun) })
	if err != nil {
		return err
	}
	for i, n := range notes {
		r.reply(toPlanned, float32(n.Start), float32(n.End-n.Start), int32(n.Pitch), int32(n.Velocity))
		if i%burstLength == burstLength-1 {
			r.server.meanwhile(func(begun func()) {
				begun()
				time.Sleep(burstGap)
			})
		}
	}
	r.done()
	return nil
}

// replyWithChord asks the engine for a chord.
func (r *request) replyWithChord(address string, ask func(*engine.Engine) (music.Chord, music.Keys)) error {
	var chord music.Chord
	var keys music.Keys
	var key music.Key
	err := r.do(func(e *engine.Engine, _ time.Duration) {
		chord, keys = ask(e)
		key = e.Key()
	})
	if err == nil {
		r.server.sendChord(r.from, address, chord.Name(key), keys)
	}
	return err
}

func serveReharmonise(r *request) error {
	keys := r.chord()
	return r.replyWithChord(toReharmonised, func(e *engine.Engine) (music.Chord, music.Keys) { return e.Reharmonise(keys) })
}

func serveNearest(r *request) error {
	point := r.point()
	return r.replyWithChord(toFound, func(e *engine.Engine) (music.Chord, music.Keys) { return e.Nearest(&point) })
}

func serveEmbed(r *request) error {
	keys := r.chord()
	var point model.Point
	err := r.do(func(e *engine.Engine, _ time.Duration) { point = e.Embed(keys) })
	if err == nil {
		r.reply(toEmbedding, floats(point[:])...)
	}
	return err
}

func serveNext(r *request) error {
	var chances model.Chances
	err := r.do(func(e *engine.Engine, _ time.Duration) { e.NextFrame(&chances) })
	if err == nil {
		r.reply(toFrame, floats(chances[:])...)
	}
	return err
}

func serveMelody(r *request) error {
	var pitch music.Pitch
	var chance float32
	err := r.do(func(e *engine.Engine, _ time.Duration) { pitch, chance = e.NextNote() })
	if err == nil {
		r.reply(toExpected, int32(pitch), chance)
	}
	return err
}

func serveStatus(r *request) error {
	status, err := r.session.Status()
	if err != nil {
		return err
	}
	for _, fact := range status.Facts() {
		r.reply(toState, fact.Name, fact.Text)
	}
	r.done()
	return nil
}
