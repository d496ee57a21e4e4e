package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"continuo/model/melody/adam"
	"continuo/model/melody/ngram"
	"continuo/model/music"
)

// panel is the best judge: an n-gram for each class and view, and a learned weight for each view.
type panel struct {
	readings [][]reading       // the training tunes, by class
	counts   [][]*ngram.Counts // by class and view
	weights  []float32         // one a view, then a bias for each class
}

func newPanel(readings [][]reading) *panel {
	p := &panel{readings: readings, weights: make([]float32, viewCount+len(readings))}
	for class := range readings {
		counts := make([]*ngram.Counts, viewCount)
		for v := range counts {
			counts[v] = ngram.New(viewAt(v).depth)
		}
		p.counts = append(p.counts, counts)
		for _, r := range readings[class] {
			p.count(class, r, (*ngram.Counts).Add)
		}
	}
	return p
}

func (p *panel) count(class int, r reading, change func(*ngram.Counts, []ngram.Symbol)) {
	for v, symbols := range r {
		change(p.counts[class][v], symbols)
	}
}

// opinions returns how well each class's n-grams fit in each view. Notes are far
// from independent, so the evidence of a tune grows as the root of its length.
func (p *panel) opinions(r reading) [][]float64 {
	all := make([][]float64, len(p.counts))
	for class, counts := range p.counts {
		for v, symbols := range r {
			bits := counts[v].Bits(symbols, viewAt(v).alphabet)
			all[class] = append(all[class], -bits/math.Sqrt(float64(len(symbols))))
		}
	}
	return all
}

func (p *panel) weigh(opinions [][]float64) []float64 {
	scores := make([]float64, len(opinions))
	for class, fits := range opinions {
		scores[class] = float64(p.weights[viewCount+class])
		for v, fit := range fits {
			scores[class] += float64(p.weights[v]) * fit
		}
	}
	return scores
}

func (p *panel) scores(t *music.Tune) []float64 { return p.weigh(p.opinions(read(t))) }

// trial is the opinions on a training tune while it is left out of the n-grams.
type trial struct {
	class    int
	opinions [][]float64
}

func trainPanel(tunes []music.Tune, classes []string) *panel {
	readings := make([][]reading, len(classes))
	for i := range tunes {
		class := slices.Index(classes, tunes[i].Origin)
		readings[class] = append(readings[class], read(&tunes[i]))
	}
	p := newPanel(readings)
	var trials []trial
	for class := range readings {
		if len(readings[class]) == 1 {
			continue // nothing would be left to recognise it by
		}
		for _, r := range readings[class] {
			p.count(class, r, (*ngram.Counts).Remove)
			trials = append(trials, trial{class, p.opinions(r)})
			p.count(class, r, (*ngram.Counts).Add)
		}
	}
	p.fit(trials)
	return p
}

// fit is logistic regression on the trials. A prior holds the views' weights near
// equal and the biases near zero, which decides the matter when there are few tunes.
func (p *panel) fit(trials []trial) {
	const steps, rate, usual, viewPull, biasPull = 300, 0.05, 0.1, 20, 1
	gradient := make([]float32, len(p.weights))
	optimiser := adam.New(p.weights, gradient)
	for step := range steps {
		byView := make([]float64, viewCount)
		for _, t := range trials {
			wrong := softmax(p.weigh(t.opinions))
			wrong[t.class]--
			for class, by := range wrong {
				floats.AddScaled(byView, by, t.opinions[class])
				gradient[viewCount+class] += float32(by)
			}
		}
		for i, weight := range p.weights {
			if i < viewCount {
				gradient[i] = float32(byView[i]) + viewPull*(weight-usual)
			} else {
				gradient[i] += biasPull * weight
			}
		}
		optimiser.Step(rate*adam.Rate(float32(step)/steps), 0)
	}
}
