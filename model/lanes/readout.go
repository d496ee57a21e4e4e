package lanes

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
	"continuo/model/recall"
)

// Profiles say something of each pitch class. The key head reads the first keyProfiles of them.
const (
	lastProfile = iota
	usageProfile
	slowUsageProfile
	voteProfile
	nextBeatProfile
	laterProfile
	cycleProfile // and one for each further horizon
	profiles     = cycleProfile + recall.Horizons
	keyProfiles  = slowUsageProfile
)

// Rows of the table for what is the same in every lane.
const (
	sureRow       = 0
	changesRow    = sureRow + recall.Scales
	styleRow      = changesRow + 1
	inPulseRow    = styleRow + int32(len(music.StyleNames))
	inBarRow      = inPulseRow + 12
	untilBarRow   = inBarRow + 32
	sinceOnsetRow = untilBarRow + 17
	commonRows    = sinceOnsetRow + 17
)

// readoutWeights turn the LSTM's state and the class-wide evidence into a head's first sum for each lane.
type readoutWeights struct {
	own, profiles, common kernel.Matrix
	mean                  layer.Dense
}

func layReadout(a *layer.Arena, head string, profiles int) readoutWeights {
	return readoutWeights{
		a.Matrix(head+".own", width, width, layer.Spread(width)),
		a.Matrix(head+".profiles", lanes*profiles, width, 0.1),
		a.Matrix(head+".common", int(commonRows), width, 0.05),
		layer.NewDense(a, head+".mean", width, width),
	}
}

// readout holds one step's inputs and result.
type readout struct {
	*readoutWeights
	sums     kernel.Matrix // a row for each lane
	state    kernel.Matrix
	mean     [width]float32
	shared   [width]float32
	profiles []float32 // grouped by class, twice over
	common   []kernel.Entry
}

func newReadout(w *readoutWeights) readout {
	return readout{
		readoutWeights: w, sums: kernel.NewMatrix(lanes, width),
		profiles: make([]float32, 2*w.profiles.Rows), common: make([]kernel.Entry, 0, commonRows),
	}
}

func (r *readout) apply(state []float32, h *history, extras bool) {
	r.fillProfiles(h)
	r.fillCommon(h, extras)
	r.state = kernel.Dense(state, width)
	clear(r.mean[:])
	layer.AddRows(r.mean[:], r.state)
	f32.Scale(r.mean[:], r.mean[:], 1.0/lanes)
	r.readoutWeights.mean.Apply(kernel.Dense(r.shared[:], width), kernel.Dense(r.mean[:], width))
	kernel.Gather(r.shared[:], r.readoutWeights.common.Data, r.common)
	kernel.Sgemm(r.sums, kernel.Repeat(r.shared[:], lanes), r.state, r.own)
	kernel.MulAdd(r.sums, around(r.profiles), r.readoutWeights.profiles)
}

func (r *readout) fillProfiles(h *history) {
	var all [lanes][profiles]float32
	for p := range h.frames[0].Sounding.All() {
		all[classOf[p-music.LowestKey]][lastProfile]++
	}
	for key, class := range classOf {
		all[class][usageProfile] += 2 * h.usage[key]
		all[class][voteProfile] += h.votes.Sounding[key][1]
	}
	count, sure := len(r.profiles)/(2*lanes), 3*h.votes.Sure[recall.Scales-1]
	for class := range all {
		of := &all[class]
		of[slowUsageProfile] = 3 * h.classUsage[class]
		of[nextBeatProfile], of[laterProfile] = sure*h.votes.Ahead[0][class], sure*h.votes.Ahead[1][class]
		for horizon := range recall.Horizons {
			of[cycleProfile+horizon] = 3 * h.cycle.Ahead[horizon][class]
		}
		copy(r.profiles[class*count:], of[:count])
	}
	double(r.profiles)
}

func (r *readout) fillCommon(h *history, extras bool) {
	r.common = r.common[:0]
	add := func(row int32, value float32) { r.common = append(r.common, kernel.Entry{Row: row, Value: value}) }
	for s, sure := range h.votes.Sure {
		add(sureRow+int32(s), sure)
	}
	if !extras {
		return
	}
	add(changesRow, flag(h.kind == model.Changes))
	add(styleRow+int32(h.cue.Style), 1)
	add(sinceOnsetRow+int32(min(h.sinceOnset, 16)), 1)
	place := h.cue.Place
	if place.Pulse > 0 {
		add(inPulseRow+int32(min(place.Step%place.Pulse+place.Pulse/6*6, 11)), 1)
	}
	if place.Bar > 0 {
		add(inBarRow+int32(min(place.Step, 31)), 1)
		add(untilBarRow+int32(min(place.Bar-place.Step, 16)), 1)
	}
}

// readoutLearner finds a readout's gradient.
type readoutLearner struct {
	gradient    *readoutWeights
	ownT, meanT layer.Transpose
	dShared     [width]float32
	dMean       [width]float32
}

func (l *readoutLearner) refresh(w *readoutWeights) {
	l.ownT.Of(w.own)
	l.meanT.Of(w.mean.Weight)
}

// learn adds to the gradient of the state.
func (l *readoutLearner) learn(dState []float32, r *readout, dSums kernel.Matrix) {
	kernel.MulAdd(l.gradient.own, r.state.T(), dSums)
	kernel.MulAdd(l.gradient.profiles, around(r.profiles).T(), dSums)
	clear(l.dShared[:])
	layer.AddRows(l.dShared[:], dSums)
	kernel.Scatter(l.dShared[:], l.gradient.common.Data, r.common)
	dShared := kernel.Dense(l.dShared[:], width)
	l.gradient.mean.Learn(kernel.Dense(r.mean[:], width), dShared)
	kernel.Mul(kernel.Dense(l.dMean[:], width), dShared, l.meanT.Matrix)
	d := kernel.Dense(dState, width)
	kernel.MulAdd(d, dSums, l.ownT.Matrix)
	for lane := range lanes {
		f32.AddScaled(d.Row(lane), 1.0/lanes, l.dMean[:])
	}
}
