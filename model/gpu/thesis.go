//go:build gpu

package gpu

import (
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"continuo/model"
	"continuo/model/gpu/layout"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
	"continuo/model/thesis"
)

type thesisNetwork struct {
	*thesis.Network
	*placed
	growers     []reader
	pooler      reader
	pooled      int
	featureNorm cu.DevicePtr
	mlp         []dense
	lstm        []lstm
	keys        dense
}

// The layers, as the kernels take them. A norm is the scales, then the offsets.
type (
	reader struct {
		table, weight, norm cu.DevicePtr
		known, width        int
	}
	dense struct {
		weights, norm cu.DevicePtr
		inputs, width int
	}
	lstm struct {
		weights, recurrent, bias cu.DevicePtr
		inputs                   int
	}
)

func blocksFor(count, each int) int { return (count + each - 1) / each }

func padded(floats int) int { return 4 * blocksFor(floats, 4) }

// byColumns lays out large matrices as thesis.cuh says, taking a column from each in turn.
func byColumns(matrices ...kernel.Matrix) []float32 {
	rows, cols := matrices[0].Rows, matrices[0].Cols
	length := padded(rows)
	all := make([]float32, blocksFor(len(matrices)*cols, layout.Columns)*layout.Columns*length)
	for i, m := range matrices {
		kernel.Matrix{Data: all[i*length:], Rows: cols, Cols: rows, RowStride: len(matrices) * length, ColStride: 1}.Copy(m.T())
	}
	return all
}

func (b *builder) norm(a thesis.Affine) cu.DevicePtr {
	return upload(b, slices.Concat(a.Scale, a.Offset))
}

func (b *builder) reader(r thesis.Reader) reader {
	return reader{upload(b, r.Table.Flat()), upload(b, r.Weight.Flat()), b.norm(r.Norm), r.Weight.Rows, r.Table.Cols}
}

func (b *builder) dense(weight kernel.Matrix, after thesis.Affine) dense {
	return dense{upload(b, byColumns(weight)), b.norm(after), padded(weight.Rows), weight.Cols}
}

func (b *builder) lstm(l *layer.LSTM) lstm {
	var weights []kernel.Matrix
	biases := kernel.NewMatrix(l.Recurrent[0].Cols, layer.Gates)
	for gate, input := range l.Input {
		weights = append(weights, input.Weight)
		biases.Columns(gate, gate+1).Copy(input.Bias.T())
	}
	return lstm{upload(b, byColumns(weights...)), upload(b, byColumns(l.Recurrent[:]...)), upload(b, biases.Flat()), padded(weights[0].Rows)}
}

func (d *Device) newThesis(cpu *thesis.Network) *thesisNetwork {
	n, parts := &thesisNetwork{Network: cpu, placed: &placed{steps: true}}, cpu.Parts()
	n.weights = d.hold(nil, func(b *builder) {
		for _, r := range parts.Growers {
			n.growers = append(n.growers, b.reader(r))
		}
		n.pooler, n.pooled, n.featureNorm = b.reader(parts.Pooler), parts.Pooled, b.norm(parts.MLP[0].Norm)
		for i, stage := range parts.MLP { // each product does the norm of the next
			after := parts.Point
			if i+1 < len(parts.MLP) {
				after = parts.MLP[i+1].Norm
			}
			n.mlp = append(n.mlp, b.dense(stage.Weight, after))
		}
		for i := range parts.LSTM {
			n.lstm = append(n.lstm, b.lstm(&parts.LSTM[i]))
		}
		var logits thesis.Affine
		for _, bias := range parts.Keys.Bias.Flat() {
			logits = thesis.Affine{Scale: append(logits.Scale, 1), Offset: append(logits.Offset, bias+parts.Prior)}
		}
		n.keys = b.dense(parts.Keys.Weight, logits)
	})
	n.embedWith(64, n.embed)
	return n
}

func (l dense) apply(b *builder, count int, x cu.DevicePtr, rectify bool, y cu.DevicePtr, stride int) {
	b.launch("dense", count, blocksFor(l.width, layout.Columns), x, l.weights, l.inputs, l.width, l.norm, rectify, y, stride)
}

func (n *thesisNetwork) embed(b *builder, count int, chords, points cu.DevicePtr) {
	p := n.pooler
	grown, x := b.zeros(count*music.PianoKeys*p.known), b.zeros(count*n.mlp[0].inputs)
	for _, r := range n.growers {
		b.launch("thesisGrow", count, music.PianoKeys, chords, r.table, r.weight, r.norm, r.known, grown)
	}
	b.launch("thesisPool", count, music.PianoKeys/n.pooled, chords, p.table, p.weight, p.norm, p.known, grown, p.width, n.pooled, n.featureNorm, x)
	last := len(n.mlp) - 1
	for i, l := range n.mlp[:last] {
		y := b.zeros(count * n.mlp[i+1].inputs)
		l.apply(b, count, x, true, y, n.mlp[i+1].inputs)
		x = y
	}
	n.mlp[last].apply(b, count, x, false, points, model.Dimensions)
}

// newStep makes a call from one state to the next, which embeds the last chord only if that is new.
func (n *thesisNetwork) newStep(newChord bool) *call[thesis.State, thesis.State] {
	var state thesis.State
	const (
		last, input  = cu.DevicePtr(unsafe.Offsetof(state.Last)), cu.DevicePtr(unsafe.Offsetof(state.Input))
		output, cell = cu.DevicePtr(unsafe.Offsetof(state.Output)), cu.DevicePtr(unsafe.Offsetof(state.Cell))
		logits       = cu.DevicePtr(unsafe.Offsetof(state.Logits))
	)
	return newCall[thesis.State, thesis.State](n.weights, 1, 1, func(b *builder, in, out cu.DevicePtr) {
		if newChord {
			n.embed(b, 1, in+last, in+input)
		}
		x := in + input
		for i, l := range n.lstm {
			row := cu.DevicePtr(uintptr(i) * unsafe.Sizeof(state.Output[0]))
			b.launch("lstm", 1, blocksFor(layer.Gates*n.Width, layout.Columns),
				x, l.weights, l.inputs, in+output+row, l.recurrent, n.Width, l.bias, in+cell+row, out+cell+row, out+output+row)
			x = out + output + row
		}
		n.keys.apply(b, 1, x, false, out+logits, 0)
		b.steps = append(b.steps, func(s cu.Stream) error { return cu.MemcpyDtoDAsync(out, in, int64(output), s) })
	})
}

func (n *thesisNetwork) NewEmbedder() model.Embedder { return n.newEmbedder(n.Network.NewEmbedder()) }

// thesisStream leaves reading the logits, as a score or as names, to the CPU's stream.
type thesisStream struct {
	*thesis.Stream
	start, state   thesis.State
	change, repeat *call[thesis.State, thesis.State]
	sample         *call[layout.ThesisDraw, layout.Drawn]
	ask            layout.ThesisDraw
	drawn          layout.Drawn
}

func (n *thesisNetwork) NewStream(kind model.Kind) model.Stream {
	cpu := n.Network.NewStream(kind)
	if !n.steps {
		return cpu
	}
	s := &thesisStream{Stream: cpu.(*thesis.Stream), change: n.newStep(true), repeat: n.newStep(false)}
	s.sample = newCall[layout.ThesisDraw, layout.Drawn](n.weights, 1, 1, func(b *builder, in, out cu.DevicePtr) {
		b.launch("thesisSample", 1, 1, in, int(kind), out)
	})
	s.Describe(&s.start)
	s.state.Input = s.start.Input
	s.change.run(one(&s.state), one(&s.start)) // if it fails, the CPU's start stands
	s.Reset(model.Cue{})
	return s
}

func (s *thesisStream) Reset(model.Cue) { s.Adopt(&s.start) }

func (s *thesisStream) Fork(from model.Stream) { s.Stream.Fork(from.(*thesisStream).Stream) }

func (s *thesisStream) Imagine(frame music.Frame, next model.Cue) { s.Hear(frame, next) }

func (s *thesisStream) Hear(frame music.Frame, next model.Cue) {
	s.Describe(&s.state)
	step := s.repeat
	if keys := frame.Sounding.OnPiano(); keys != s.state.Last {
		step, s.state.Last = s.change, keys
	}
	if step.run(one(&s.state), one(&s.state)) {
		s.Adopt(&s.state)
	} else {
		s.Stream.Hear(frame, next)
	}
}

func (s *thesisStream) Sample(d *model.Draw) music.Frame {
	s.Describe(&s.state)
	s.ask = layout.ThesisDraw{Last: s.state.Last, Logits: s.state.Logits, Steering: layout.SteeringOf(d, d.Random.Uint64())}
	if s.sample.run(one(&s.ask), one(&s.drawn)) {
		return s.drawn.AddTo(d)
	}
	return s.Stream.Sample(d)
}
