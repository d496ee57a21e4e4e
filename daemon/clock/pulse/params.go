package pulse

import "math"

var exp = math.Exp

// P is being tuned.
var P = struct {
	Spread, Harmony                                            float64
	Fill                                                       [textures][levels]float64
	Usual                                                      mix
	BeatRank, BarRank                                          [levels]float64
	Size, Depth, Force, Novel, Long, Held                      float64
	BarSize, BarDepth, BarNovel, BarLong, BarHeld              float64
	Switch, Stray, Restart, Slip, Noise, Noise0, Drift, Wander float64
	Width, Pull, Loose, LooseMax, Loyal, Home                  float64
	Fade, Enter, Leave, Agree, BarSure                         float64
}{
	Spread: 0.06, Harmony: 1.5,
	Fill: [textures][levels]float64{
		{0.9, 0.1, 0.03, 0.01, 0.002, 0.001, 0.001},
		{0.95, 0.9, 0.1, 0.03, 0.003, 0.001, 0.001},
		{0.95, 0.9, 0.85, 0.12, 0.01, 0.002, 0.002},
		{0.95, 0.92, 0.9, 0.8, 0.04, 0.002, 0.002},
		{0.95, 0.92, 0.9, 0.85, 0.7, 0.002, 0.002},
		{0.85, 0.8, 0.8, 0.02, 0.01, 0.7, 0.08},
		{0.95, 0.95, 0.95, 0.01, 0.005, 0.9, 0.9},
	},
	Usual:    mix{0.1, 0.1, 0.25, 0.3, 0.15, 0.06, 0.04},
	BeatRank: [levels]float64{1, 1, 0.8, 0, -0.5, -0.2, -0.4},
	BarRank:  [levels]float64{1, 0.5, 0, 0, 0, 0, 0},
	Size:     0.6, Depth: 0.3, Force: 0.3, Novel: 0.1, Long: 0.5, Held: 0.3,
	BarSize: 0.2, BarDepth: 0.5, BarNovel: 0.3, BarLong: 0.4, BarHeld: 0.3,
	Switch: 0.06, Stray: 0.08, Restart: 0.003, Slip: 0.001, Noise: 0.018, Noise0: 0.01, Drift: 0.012, Wander: 0.012,
	Width: 0.4, Pull: 0.15, Loose: 0.15, LooseMax: 20, Loyal: 2, Home: 0.55,
	Fade: 0.85, Enter: 2, Leave: 0.5, Agree: 0.7, BarSure: 0.7,
}
