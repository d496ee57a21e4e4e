package lanes

import (
	"math"
	"math/bits"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

const (
	channels = 12
	mixWidth = 48
	perClass = model.PerClass
	// turning is the part of a point that rotates under transposition.
	turning = model.Turned

	// The convolution's inputs: an octave of keys upward, and whether its key is an outer voice.
	lowestInput  = 12
	highestInput = 13
	convInputs   = 14
)

type embedWeights struct {
	conv      kernel.Matrix
	mix, each layer.Dense
}

func layEmbed(a *layer.Arena) embedWeights {
	return embedWeights{
		a.Matrix("embed.conv", convInputs, channels, layer.Spread(convInputs)),
		layer.NewDense(a, "embed.mix", lanes*channels, mixWidth),
		layer.NewDense(a, "embed.each", mixWidth, perClass),
	}
}

// embedder is the CNN, with the activations of the last chord that it saw.
type embedder struct {
	*embedWeights
	maps   [piano][channels]float32
	pooled [2 * lanes * channels]float32
	mixed  [lanes * mixWidth]float32
	scale  float32
	point  model.Point
}

// NewEmbedder returns the CNN alone.
func (n *Network) NewEmbedder() model.Embedder { return &embedder{embedWeights: &n.embed} }

func convInput(keys music.Keys, p music.Pitch) uint64 {
	inputs := keys.Window(p, 12)
	if p == keys.Lowest() {
		inputs |= 1 << lowestInput
	}
	if p == keys.Highest() {
		inputs |= 1 << highestInput
	}
	return inputs
}

// Embed slides the kernels over the sounding keys, pools by pitch class, and mixes the classes.
func (e *embedder) Embed(keys music.Keys) model.Point {
	keys = keys.OnPiano()
	clear(e.pooled[:])
	var height float32
	for p := range keys.All() {
		key := p - music.LowestKey
		sum := e.maps[key][:]
		clear(sum)
		for inputs := convInput(keys, p); inputs != 0; inputs &= inputs - 1 {
			f32.Add(sum, sum, e.conv.Row(bits.TrailingZeros64(inputs)))
		}
		f32.ReLUInPlace(sum)
		pool := e.pooled[int(classOf[key])*channels:][:channels]
		f32.Add(pool, pool, sum)
		height += float32(key-piano/2) / 12
	}
	double(e.pooled[:])
	mixed, z := kernel.Dense(e.mixed[:], mixWidth), e.point[:turning]
	e.mix.Apply(mixed, around(e.pooled[:]))
	f32.ReLUInPlace(e.mixed[:])
	e.each.Apply(kernel.Dense(z, perClass), mixed)
	e.scale = float32(1 / math.Sqrt(float64(f32.SumOfSquares(z)/turning+1e-6)))
	f32.Scale(z, z, e.scale)
	size := float32(keys.Count())
	e.point[turning], e.point[turning+1] = height/max(size, 1), size/2-2
	return e.point
}

// The columns of the LSTM's input that follow the point.
const (
	struckInput = model.Dimensions + iota
	anyStruckInput
	bassInput
	changesInput
	pulseKnownInput
	onPulseInput
	offBeatInput
	strongInput
	downbeatInput
	firstStyleInput // and one for each further style, to the last column
)

// laneInputs fills x, a row for each lane: the last step's point as that lane
// sees it, and with extras, what else is known of that step and the next.
func (n *Network) laneInputs(x kernel.Matrix, point *model.Point, last music.Frame, kind model.Kind, next model.Cue) {
	var common [width]float32
	common[turning], common[turning+1] = point[turning], point[turning+1]
	var struck, bass music.Classes
	if n.Extras {
		struck, bass = last.Struck.Classes(), music.KeysOf(last.Sounding.Lowest()).Classes()
		common[anyStruckInput], common[changesInput] = flag(struck != 0), flag(kind == model.Changes)
		if place := next.Place; place.Pulse > 0 {
			common[pulseKnownInput], common[onPulseInput], common[offBeatInput] = 1, flag(place.OnPulse()), flag(place.Step%2 == 1)
			common[strongInput], common[downbeatInput] = flag(place.Strong()), flag(place.Downbeat())
		}
		if next.Style != music.AnyStyle {
			common[firstStyleInput+int(next.Style)-1] = 1
		}
	}
	for lane := range lanes {
		row := x.Row(lane)
		wrapped := copy(row, point[lane*perClass:turning])
		copy(row[wrapped:turning], point[:])
		copy(row[turning:], common[turning:])
		row[struckInput], row[bassInput] = flag(struck.Has(music.Class(lane))), flag(bass.Has(music.Class(lane)))
	}
}

// embedLearner finds the CNN's gradient.
type embedLearner struct {
	embedder
	gradient    *embedWeights
	mixT, eachT layer.Transpose
	dMixed      [lanes * mixWidth]float32
	dAround     [lanes * lanes * channels]float32
	dPooled     [2 * lanes * channels]float32
}

// foldLanes adds the gradient of each lane's view to that of the twelve groups, stored twice over.
func foldLanes(twice []float32, dViews kernel.Matrix) {
	views := around(twice)
	for lane := range lanes {
		f32.Add(views.Row(lane), views.Row(lane), dViews.Row(lane)[:views.Cols])
	}
}

func halves(twice []float32) []float32 {
	first := twice[:len(twice)/2]
	f32.Add(first, first, twice[len(first):])
	return first
}

// learn takes the gradient of a chord's point, as foldLanes left it.
func (e *embedLearner) learn(keys music.Keys, dTwice []float32) {
	e.Embed(keys)
	z, dz := e.point[:turning], halves(dTwice)
	f32.AddScaled(dz, -f32.DotProduct(dz, z)/turning, z)
	f32.Scale(dz, dz, e.scale)

	dMixed, dAround := kernel.Dense(e.dMixed[:], mixWidth), kernel.Dense(e.dAround[:], lanes*channels)
	e.gradient.each.Learn(kernel.Dense(e.mixed[:], mixWidth), kernel.Dense(dz, perClass))
	kernel.Mul(dMixed, kernel.Dense(dz, perClass), e.eachT.Matrix)
	layer.ThroughReLU(e.dMixed[:], e.mixed[:])
	e.gradient.mix.Learn(around(e.pooled[:]), dMixed)
	kernel.Mul(dAround, dMixed, e.mixT.Matrix)
	clear(e.dPooled[:])
	foldLanes(e.dPooled[:], dAround)
	dPooled := halves(e.dPooled[:])

	var dMap [channels]float32
	for p := range keys.All() {
		key := p - music.LowestKey
		copy(dMap[:], dPooled[int(classOf[key])*channels:])
		layer.ThroughReLU(dMap[:], e.maps[key][:])
		for inputs := convInput(keys, p); inputs != 0; inputs &= inputs - 1 {
			row := e.gradient.conv.Row(bits.TrailingZeros64(inputs))
			f32.Add(row, row, dMap[:])
		}
	}
}
