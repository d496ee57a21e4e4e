//go:build gpu

package gpu

import (
	"gorgonia.org/cu"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/gpu/layout"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/recall"
)

type lanesNetwork struct {
	*lanes.Network
	*placed
	there   cu.DevicePtr
	breadth int // 0 for no fans
}

func (d *Device) newLanes(cpu *lanes.Network) *lanesNetwork {
	n := &lanesNetwork{Network: cpu, placed: &placed{steps: true}, breadth: compose.MostPaths}
	n.weights = d.hold(nil, func(b *builder) { n.there = upload(b, cpu.Weights().Data) })
	n.embedWith(1024, func(b *builder, count int, chords, points cu.DevicePtr) {
		b.launch("lanesEmbed", count, 1, n.there, chords, points)
	})
	return n
}

func (n *lanesNetwork) NewEmbedder() model.Embedder { return n.newEmbedder(n.Network.NewEmbedder()) }

// lanesStream leaves remembering, and naming chords, to the CPU's stream.
type lanesStream struct {
	*lanes.Stream
	cues    *lanes.Prospector
	advance *call[layout.LanesStep, lanes.State]
	sample  *call[layout.LanesStep, layout.Drawn]
	step    layout.LanesStep
	drawn   layout.Drawn
}

func (n *lanesNetwork) NewStream(kind model.Kind) model.Stream {
	cpu := n.Network.NewStream(kind)
	if !n.steps {
		return cpu
	}
	only := func(kernel string) func(*builder, cu.DevicePtr, cu.DevicePtr) {
		return func(b *builder, in, out cu.DevicePtr) { b.launch(kernel, 1, 1, n.there, in, out) }
	}
	return &lanesStream{
		Stream: cpu.(*lanes.Stream), cues: n.NewProspector(kind),
		advance: newCall[layout.LanesStep, lanes.State](n.weights, 1, 1, only("lanesAdvance")),
		sample:  newCall[layout.LanesStep, layout.Drawn](n.weights, 1, 1, only("lanesSample")),
	}
}

func lanesOnCPU(s model.Stream) *lanes.Stream {
	if own, ok := s.(*lanesStream); ok {
		return own.Stream
	}
	return s.(*lanes.Stream)
}

func describe(step *layout.LanesStep, s *lanes.Stream, cues *lanes.Prospector) {
	cues.Fill(&step.Prospect, s.Describe(&step.State, &step.Past))
}

func (s *lanesStream) Fork(from model.Stream) { s.Stream.Fork(lanesOnCPU(from)) }

func (s *lanesStream) Hear(frame music.Frame, next model.Cue) { s.take(frame, next, true) }

func (s *lanesStream) Imagine(frame music.Frame, next model.Cue) { s.take(frame, next, false) }

func (s *lanesStream) take(frame music.Frame, next model.Cue, remember bool) {
	s.Note(frame, next, remember)
	describe(&s.step, s.Stream, s.cues)
	if s.advance.run(one(&s.step), one(&s.step.State)) {
		s.Adopt(&s.step.State)
	} else {
		s.CatchUp()
	}
}

func (s *lanesStream) draw(steering layout.Steering) bool {
	describe(&s.step, s.Stream, s.cues)
	s.Poll(&s.step.Ballot)
	s.step.Steering = steering
	return s.sample.run(one(&s.step), one(&s.drawn))
}

func (s *lanesStream) Score(frame music.Frame) float32 {
	if s.draw(layout.Steering{Allowed: music.Piano, Decided: music.Piano, Given: frame.OnPiano()}) {
		return s.drawn.Loss
	}
	return s.Stream.Score(frame)
}

func (s *lanesStream) Sample(d *model.Draw) music.Frame {
	if s.draw(layout.SteeringOf(d, d.Random.Uint64())) {
		return s.drawn.AddTo(d)
	}
	return s.Stream.Sample(d)
}

type fanner struct {
	breadth int
	cues    *lanes.Prospector
	call    *call[layout.LanesFan, compose.Path]
	fan     layout.LanesFan
	paths   [compose.MostPaths]compose.Path
}

func (n *lanesNetwork) NewFanner(kind model.Kind) compose.Fanner {
	if n.breadth == 0 {
		return nil
	}
	var signatures []music.Keys
	if kind == model.Changes {
		signatures = lanes.Signatures()
	}
	c := newCall[layout.LanesFan, compose.Path](n.weights, 1, compose.MostPaths, func(b *builder, in, out cu.DevicePtr) {
		b.launch("lanesFan", b.fanBlocks, 1, n.there, in, upload(b, signatures), b.zeros(b.fanBlocks*recall.Scales*recall.Capacity), out)
	})
	return &fanner{breadth: n.breadth, cues: n.NewProspector(kind), call: c}
}

func (f *fanner) Breadth() int { return f.breadth }

func (f *fanner) Begin(from model.Stream, fan *compose.Fan) {
	s, to := lanesOnCPU(from), &f.fan
	describe(&to.From, s, f.cues)
	s.Poll(&to.From.Ballot)
	s.Freeze(&to.Recall)
	for step, cue := range fan.Next[:fan.Steps] {
		f.cues.Fill(&to.Next[step], cue)
	}
	to.From.Steering = layout.SteeringOf(&fan.Draw, fan.Seed)
	to.Paths, to.Steps, to.Entry = int32(min(fan.Paths, compose.MostPaths)), int32(fan.Steps), int32(fan.Entry)
	to.Spread, to.Held, to.Stir = fan.Spread, fan.Held, fan.Stir
	f.call.begin(one(to))
}

func (f *fanner) Wait() int {
	if !f.call.wait(f.paths[:f.fan.Paths]) {
		return 0
	}
	return int(f.fan.Paths)
}

func (f *fanner) Read(index int, into *compose.Path) { *into = f.paths[index] }
