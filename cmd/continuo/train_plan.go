package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"continuo/model"
	"continuo/model/lanes"
	"continuo/model/saved"
	"continuo/model/train"
)

// trainPlan holds the numbers of a run.
type trainPlan struct {
	train.Recipe
	dropout float32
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
		{"patience", &p.Patience, 0, 100, "stop after this many tenths of the run with no held-out gain; 0 never does"},
	}
}

func (p *trainPlan) amounts() []trainNumber[float32] {
	return []trainNumber[float32]{
		{"rate", &p.Rate, 1e-8, 1, "peak learning rate"},
		{"decay", &p.Decay, 0, 10, "weight decay"},
		{"dropout", &p.dropout, 0, 0.9, "share of each LSTM layer's output that training hides"},
		{"noise", &p.Noise, 0, 1, "deviation of the noise on the weights in training"},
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

// trainable is what every architecture in a model file is.
type trainable interface {
	model.Trainable
	saved.Network
}

// openStart settles the architecture, and returns the network of --from, if any.
func (o *trainOptions) openStart(cmd *cobra.Command) (trainable, error) {
	if o.arch = strings.ToLower(o.arch); !slices.Contains(saved.Architectures, o.arch) {
		return nil, fmt.Errorf("--arch cannot be %q: it takes %s", o.arch, strings.Join(saved.Architectures, ", "))
	}
	if o.from == "" {
		return nil, nil
	}
	start, err := saved.Open(o.from)
	if err != nil {
		return nil, err
	}
	arch := start.Arch()
	if cmd.Flags().Changed("arch") && arch != o.arch {
		return nil, fmt.Errorf("--from %s is a %s model, so --arch cannot be %s", o.from, arch, o.arch)
	}
	o.arch = arch
	return start.Network.(trainable), nil
}

// prepare returns the network to train, which is start if there is one, and how.
func (o *trainOptions) prepare(cmd *cobra.Command, material trainMaterial, start trainable) (trainable, trainPlan, error) {
	plan := trainPlan{Recipe: train.ForLanes(material.Steps, start != nil), dropout: 0.1}
	plan.overrule(cmd.Flags(), &o.asked)
	network := start
	if network == nil {
		network = lanes.New(!material.benchmark)
		network.Weights().Randomise(rand.New(rand.NewPCG(plan.Seed, 0)))
	}
	network.(*lanes.Network).Dropout = plan.dropout
	return network, plan, nil
}
