package osc

import (
	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/live"
	"continuo/model/music"
)

func (s *Server) stream() {
	s.spare = s.updates.Take(s.spare)
	if !s.out.IsValid() && len(s.subscribers) == 0 {
		clear(s.told)
		return
	}
	for i := range s.spare {
		switch u := &s.spare[i]; u.Kind {
		case live.Played:
			s.streamPlayed(u.Event.Message, u.Source)
		case live.Reported:
			s.streamReport(&u.Report)
		case live.SettingChanged:
			s.tellNews(u.Setting)
		case live.Missed:
			s.tellNews(configs.Table...)
		case live.Notice:
			s.send(everyone, outNotice, u.Text)
		}
	}
}

// tellNews leaves out what listeners have had in a reply.
func (s *Server) tellNews(rows ...*configs.Setting) {
	var err error
	s.settings, err = s.session.Settings()
	for _, row := range rows {
		if told, ok := s.told[row]; err == nil && (!ok || told != show(row, &s.settings)) {
			s.tell(everyone, row)
		}
	}
}

func (s *Server) streamPlayed(m music.Message, source engine.Source) {
	switch {
	case m.StartsNote():
		s.send(everyone, outNote, int32(m.Data1), int32(m.Data2), int32(m.Channel())+1, source.String())
	case m.EndsNote():
		s.send(everyone, outNote, int32(m.Data1), int32(0), int32(m.Channel())+1, source.String())
	default:
		s.send(everyone, outMIDI, int32(m.Status), int32(m.Data1), int32(m.Data2))
	}
}

func (s *Server) streamReport(r *engine.Report) {
	switch r.Kind {
	case engine.Heard:
		s.sendChord(everyone, outHeard, r.Chord.Name(r.Key), r.Keys)
	case engine.Reharmonised, engine.Accompanied:
		s.sendChord(everyone, outChord, r.Chord.Name(r.Key), r.Keys)
	case engine.Predicted:
		s.sendChord(everyone, outPrediction, r.Chord.Name(r.Key), r.Keys, int32(r.Rank), r.Chance)
	case engine.KeyChanged:
		s.send(everyone, outKey, r.Key.String())
	case engine.Beat:
		s.send(everyone, outBeat, int32(r.Bar), int32(r.Beat))
	case engine.Surprised:
		s.send(everyone, outSurprise, r.Bits)
		s.send(everyone, outMelody, int32(r.Next), r.Chance)
	}
}
