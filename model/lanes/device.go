package lanes

import (
	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
	"continuo/model/recall"
)

// A GPU keeps nothing between calls. It is handed the plain values in this
// file, so the Stream is always up to date and can go on alone.

// State is the LSTM's.
type State struct{ Output, Cell [depth][lanes * width]float32 }

// Past is what the weights see of the steps so far.
type Past struct {
	Frames     [len(recent{}.frames)]music.Frame
	Usage      [piano]float32
	HeldFor    [piano]uint8
	SinceOnset int32
	Extras     bool
	Changes    bool
}

// Ballot is the part of recall's votes that the key head reads.
type Ballot struct {
	Sure     [recall.Scales]float32
	Sounding [piano][recall.Scales]float32
	Struck   [piano]float32
}

// Prospect is a cue as the weights see it.
type Prospect struct {
	Inputs [width]float32 // of the LSTM, in the columns that only a cue fills
	Common [5]kernel.Entry
}

// Constants names what a GPU's kernels must know of this network.
func Constants() map[string]any {
	return map[string]any{
		"lanes": lanes, "width": width, "depth": depth, "faint": faint, "priorLogit": priorLogit,
		"channels": channels, "mixWidth": mixWidth, "perClass": perClass, "turning": turning,
		"lowestInput": lowestInput, "highestInput": highestInput,
		"struckInput": struckInput, "anyStruckInput": anyStruckInput, "bassInput": bassInput,
		"keyProfiles": keyProfiles, "lastProfile": lastProfile, "usageProfile": usageProfile,
		"sureRow": sureRow, "sinceOnsetRow": sinceOnsetRow,
		"logitsPerKey": logitsPerKey, "soundsLogit": soundsLogit, "restrikeLogit": restrikeLogit,
		"reaches": reaches, "lags": lags, "struckLags": struckLags,
		"biasRow": biasRow, "nearRow": nearRow, "lagRow": lagRow, "usageRow": usageRow, "belowRow": belowRow,
		"voteRow": voteRow, "struckLagRow": struckLagRow, "struckVote": struckVote, "heldForRow": heldForRow,
		"aboveRow": aboveRow, "classAboveRow": classAboveRow, "countRow": countRow, "countChangeRow": countChangeRow,
		"startedRow": startedRow, "endedRow": endedRow, "missedVoteRow": missedVoteRow,
		"struckAboveRow": struckAboveRow, "heldAboveRow": heldAboveRow,
	}
}

// Signatures lists what recall compares in a stream of changes: for each class
// of bass, the signature of every set of classes above it.
func Signatures() []music.Keys {
	signatures := make([]music.Keys, lanes<<lanes)
	for i := range signatures {
		signatures[i] = chordSignature(music.Classes(i % (1 << lanes)).From(60).With(music.Pitch(36 + i>>lanes)))
	}
	return signatures
}

// Prospector fills Prospects without allocating. It belongs to one goroutine.
type Prospector struct {
	network *Network
	blank   history
	inputs  kernel.Matrix
	readout readout
}

// NewProspector returns one for a kind of stream.
func (n *Network) NewProspector(kind model.Kind) *Prospector {
	return &Prospector{n, history{kind: kind}, kernel.NewMatrix(lanes, width), newReadout(&n.keys.readout)}
}

// Fill describes a cue.
func (p *Prospector) Fill(prospect *Prospect, cue model.Cue) {
	*prospect, p.blank.cue = Prospect{}, cue
	p.network.laneInputs(p.inputs, &model.Point{}, music.Frame{}, p.blank.kind, cue)
	copy(prospect.Inputs[:], p.inputs.Row(0))
	p.readout.fillCommon(&p.blank, p.network.Extras)
	count := 0
	for _, entry := range p.readout.common {
		if entry.Row >= changesRow && entry.Row < sinceOnsetRow {
			prospect.Common[count] = entry
			count++
		}
	}
}

// Note is the half of Hear or Imagine that needs no weights. Adopt or CatchUp must follow.
func (s *Stream) Note(frame music.Frame, next model.Cue, remember bool) {
	s.history.hear(frame.OnPiano(), next, remember)
}

// Adopt takes the state that a GPU reached.
func (s *Stream) Adopt(state *State) {
	for i := range s.state {
		s.state[i].Set(layer.State{Output: state.Output[i][:], Cell: state.Cell[i][:]})
	}
	s.voted, s.prepared, s.named = false, false, false
}

// CatchUp does the step that a GPU failed to.
func (s *Stream) CatchUp() {
	s.embed(s.history.frames[0].Sounding)
	s.advance()
}

// Describe fills in where the stream stands, and returns the cue of its next step.
func (s *Stream) Describe(state *State, past *Past) model.Cue {
	for i := range s.state {
		layer.State{Output: state.Output[i][:], Cell: state.Cell[i][:]}.Set(s.state[i])
	}
	h := s.history
	*past = Past{h.frames, h.usage, h.heldFor, int32(h.sinceOnset), s.network.Extras, h.kind == model.Changes}
	return h.cue
}

// Poll fills in recall's votes for the next step.
func (s *Stream) Poll(ballot *Ballot) {
	s.output()
	votes := &s.history.votes
	*ballot = Ballot{votes.Sure, votes.Sounding, votes.Struck}
}

// Freeze fills in what recall needs for the steps after the next.
func (s *Stream) Freeze(f *recall.Frozen) { s.history.match.Freeze(s.history.memory, f) }
