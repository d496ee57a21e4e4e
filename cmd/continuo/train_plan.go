package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"continuo/model/thesis"
	"continuo/model/train"
	"continuo/model/words"
)

// trainPlan holds the numbers of a run.
type trainPlan struct {
	train.Recipe
	dropout                  float32
	width, pretrain, context int
}

// trainNumber is one of them as a flag.
type trainNumber[T int | float32] struct {
	name      string
	value     *T
	low, high T
	help      string
}

func (p *trainPlan) counts() []trainNumber[int] {
	return []trainNumber[int]{
		{"steps", &p.Steps, 1, 100_000_000, "steps of the optimiser"},
		{"patience", &p.Patience, 0, 100, "stop after this many held-out checks with no gain; 0 never does"},
		{"width", &p.width, thesis.MinWidth, thesis.FullWidth, "width of a thesis network's MLP and LSTM (default 1500)"},
		{"pretrain", &p.pretrain, 0, 100_000_000, "steps that a thesis network's CNN first trains as an autoencoder"},
		{"context", &p.context, 1, words.MaxContext, "chords on either side that a word embedding learns from (default 5)"},
	}
}

func (p *trainPlan) amounts() []trainNumber[float32] {
	return []trainNumber[float32]{
		{"rate", &p.Rate, 1e-8, 1, "peak learning rate"},
		{"decay", &p.Decay, 0, 10, "weight decay"},
		{"dropout", &p.dropout, 0, 0.9, "share of each LSTM layer's output that training hides"},
		{"average", &p.Average, 0, 1, "share of the run over which the weights are averaged"},
	}
}

func (p *trainPlan) addFlags(flags *pflag.FlagSet) {
	for _, n := range p.counts() {
		flags.IntVar(n.value, n.name, 0, n.help)
	}
	for _, n := range p.amounts() {
		flags.Float32Var(n.value, n.name, 0, n.help)
	}
	flags.Uint64Var(&p.Seed, "seed", 0, "seed of the first weights and the examples")
}

func (p *trainPlan) check(flags *pflag.FlagSet) error {
	if err := checkTrainNumbers(flags, p.counts()); err != nil {
		return err
	}
	return checkTrainNumbers(flags, p.amounts())
}

func checkTrainNumbers[T int | float32](flags *pflag.FlagSet, numbers []trainNumber[T]) error {
	for _, n := range numbers {
		if inRange := *n.value >= n.low && *n.value <= n.high; flags.Changed(n.name) && !inRange {
			return fmt.Errorf("--%s must be from %v to %v", n.name, n.low, n.high)
		}
	}
	return nil
}

// overrule takes the numbers that were asked for.
func (p *trainPlan) overrule(flags *pflag.FlagSet, asked *trainPlan) {
	copyTrainNumbers(flags, p.counts(), asked.counts())
	copyTrainNumbers(flags, p.amounts(), asked.amounts())
	p.Seed = asked.Seed
}

func copyTrainNumbers[T int | float32](flags *pflag.FlagSet, to, from []trainNumber[T]) {
	for i, n := range from {
		if flags.Changed(n.name) {
			*to[i].value = *n.value
		}
	}
}
