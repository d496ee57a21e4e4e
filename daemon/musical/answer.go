package musical

import (
	"math"
	"slices"

	"continuo/configs"
	"continuo/model/compose"
	"continuo/model/dataset"
	"continuo/model/ear"
	"continuo/model/music"
)

const (
	promptBars = 8
	// mostAnswered bounds the pieces of each style.
	mostAnswered = 40
	freeRunBeats = 10 * tempo // ten minutes
)

// answer trades eight bars for eight, from the first bar line of the music.
func (b *bench) answer(w *dataset.Work, nth int) {
	from := w.Notes[0].Start.Step()
	for !w.Place(from).Downbeat() {
		from++
	}
	bar := w.Place(from).Bar
	bars := min(promptBars, (w.Steps-from)/bar/2) // a chorale can be short
	irregular := slices.ContainsFunc(w.Metres, func(m music.MetreChange) bool { return m.At > from && m.At < from+2*bars*bar })
	if nth >= mostAnswered || bars < 4 || irregular {
		return
	}
	start, turn, end := from.Beats(), (from + bars*bar).Beats(), (from + 2*bars*bar).Beats()
	prompt, sequel := between(w.Notes, start, turn), between(w.Notes, turn, end)
	if len(prompt) < 8 || len(sequel) < 8 || prompt[0].Start > start+bar.Beats()/4 {
		return
	}
	s := b.settings
	s.Trigger, s.Bars = configs.TriggerBars, int(bars)
	b.material = styleOf(w)
	again := slices.Clone(prompt)
	for i := range again {
		again[i].Start, again[i].End = again[i].Start+turn-start, again[i].End+turn-start
	}
	b.judgeAnswer(ours, between(b.perform(prompt, w.Piece, s), turn, end), prompt, turn, end, bar)
	b.judgeAnswer(original, sequel, prompt, turn, end, bar)
	b.judgeAnswer("repeat", again, prompt, turn, end, bar)
	if nth < 2 {
		b.runFree(w, prompt, start, turn, bar)
	}
}

func framesOf(notes []music.Note, from, to music.Beats) []music.Frame {
	frames := ear.Frames(notes, nil)
	frames = append(frames, make([]music.Frame, max(int(to.Step())-len(frames), 0))...)
	return frames[from.Step():to.Step()]
}

func (b *bench) judgeAnswer(who string, answer, prompt []music.Note, from, to music.Beats, bar music.Step) {
	b.add("note starts a bar", who, float64(len(answer)), float64((to-from)/bar.Beats()))
	var classes [12]float64
	for _, n := range prompt {
		classes[n.Pitch.Class()]++
	}
	scale := compose.Scale(&classes)
	for _, n := range answer {
		b.count("notes in the prompt's scale", who, scale.Has(n.Pitch.Class()))
	}
	played := map[uint64]bool{}
	for beat := range slices.Chunk(framesOf(prompt, 2*from-to, from), music.StepsPerBeat) {
		played[compose.BeatHash(beat)] = true
	}
	frames := framesOf(answer, from, to)
	for beat := range slices.Chunk(frames, music.StepsPerBeat) {
		hash := compose.BeatHash(beat)
		b.count("beats copied from the prompt", who, hash != 0 && played[hash])
	}
	b.count("answers stuck or silent", who, stuck(frames[:len(frames)/2]) || stuck(frames[len(frames)/2:]))
	line := music.TopLine(answer)
	for i := 1; i < len(line); i++ {
		interval := math.Abs(float64(line[i].Pitch - line[i-1].Pitch))
		b.count("top line repeats a note", who, interval == 0)
		b.count("top line moves by step", who, interval == 1 || interval == 2)
	}
}

// stuck reports music that strikes no more than one thing.
func stuck(frames []music.Frame) bool {
	struck := map[music.Keys]bool{}
	for _, frame := range frames {
		if !frame.Struck.Empty() {
			struck[frame.Sounding] = true
		}
	}
	return len(struck) < 2
}

// runFree lets one answer go on for ten minutes, and judges each quarter of a minute against the prompt.
func (b *bench) runFree(w *dataset.Work, prompt []music.Note, start, turn music.Beats, bar music.Step) {
	const stretch = tempo / 4
	var density float64 // two parts in unison are one note
	for _, frame := range framesOf(prompt, start, turn) {
		density += float64(frame.Struck.Count()) / float64(turn-start)
	}
	s := b.settings
	s.Trigger, s.Bars = configs.TriggerPause, int(freeRunBeats/bar.Beats())+3
	played := b.perform(prompt, &music.Piece{Metres: w.Metres[:min(1, len(w.Metres))]}, s)
	b.material = "ten minutes of free running"
	frames := ear.Frames(played, nil)
	for at := turn + 2*bar.Beats(); at+stretch <= turn+freeRunBeats; at += stretch {
		pace := float64(len(between(played, at, at+stretch))) / stretch / density
		b.add("note starts against the prompt's", ours, pace, 1)
		b.count("stretches frozen", ours, pace < 0.5 || stuck(frames[at.Step():min(int((at+stretch).Step()), len(frames))]))
		b.count("stretches run away", ours, pace > 2)
	}
}
