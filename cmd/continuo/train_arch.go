package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/lanes"
	"continuo/model/saved"
	"continuo/model/thesis"
	"continuo/model/train"
	"continuo/model/words"
)

// trainable is what every architecture in a model file is.
type trainable interface {
	model.Trainable
	saved.Network
}

var (
	thesisArchs = []string{thesis.Arch, thesis.SimpleArch}
	wordArchs   = []string{words.SkipGram, words.CBOW, words.GloVe}
)

// openStart settles the architecture, and returns the network of --from, if any.
func (o *trainOptions) openStart(cmd *cobra.Command) (start trainable, err error) {
	if o.arch = strings.ToLower(o.arch); !slices.Contains(saved.Architectures, o.arch) {
		return nil, fmt.Errorf("--arch cannot be %q: it takes %s", o.arch, strings.Join(saved.Architectures, ", "))
	}
	given := cmd.Flags().Changed
	if o.from != "" {
		m, err := saved.Open(o.from)
		if err != nil {
			return nil, err
		}
		if given("arch") && m.Arch() != o.arch {
			return nil, fmt.Errorf("--from %s is a %s model, so --arch cannot be %s", o.from, m.Arch(), o.arch)
		}
		if given("width") {
			return nil, fmt.Errorf("--width cannot change the size of %s", o.from)
		}
		o.arch, start = m.Arch(), m.Network.(trainable)
	}
	for flag, archs := range map[string][]string{"width": thesisArchs, "pretrain": thesisArchs, "context": wordArchs, "dropout": append(thesisArchs, lanes.Arch)} {
		if given(flag) && !slices.Contains(archs, o.arch) {
			return nil, fmt.Errorf("--%s is only for %s", flag, strings.Join(archs, ", "))
		}
	}
	return start, nil
}

// plan chooses the run's numbers by the architecture and the music, unless they were asked for.
func (o *trainOptions) plan(cmd *cobra.Command, material *trainMaterial, start trainable) trainPlan {
	plan := trainPlan{dropout: 0.1, width: thesis.FullWidth, context: 5}
	switch {
	case slices.Contains(thesisArchs, o.arch):
		plan.Recipe, plan.dropout = train.Thesis, 0
	case slices.Contains(wordArchs, o.arch):
		plan.Recipe = train.Words
	case start != nil:
		plan.Recipe = train.Default
	default:
		plan.Recipe = train.ForLanes(material.Steps, material.benchmark)
	}
	if start != nil {
		plan.Recipe = plan.FineTuning(material.Steps)
	}
	if own, ok := start.(*words.Network); ok {
		plan.context = own.Context
	}
	plan.overrule(cmd.Flags(), &o.asked)
	return plan
}

// prepare returns the network to train, which is start if there is one.
func (o *trainOptions) prepare(cmd *cobra.Command, material *trainMaterial, plan trainPlan, start trainable) (trainable, error) {
	const slowValidSteps = 5000
	network, random := start, rand.New(rand.NewPCG(plan.Seed, 0))
	if start == nil {
		switch {
		case slices.Contains(thesisArchs, o.arch):
			network = thesis.New(thesis.Shape{Simple: o.arch == thesis.SimpleArch, Width: plan.width})
		case slices.Contains(wordArchs, o.arch):
			network = words.New(o.arch, material.Draw, material.Steps)
		default:
			network = lanes.New(!material.benchmark)
		}
		network.Weights().Randomise(random)
	}
	switch network := network.(type) {
	case *lanes.Network:
		network.Dropout = plan.dropout
	case *words.Network:
		network.Context, material.Set = plan.context, material.Shortened(slowValidSteps)
		network.Study(material.Draw, material.Steps)
	case *thesis.Network:
		network.Dropout, material.Set = plan.dropout, material.Shortened(slowValidSteps)
		if plan.pretrain > 0 && !o.resume {
			return network, pretrain(cmd, network.NewAutoencoder(random), material.Set, plan)
		}
	}
	return network, nil
}

func pretrain(cmd *cobra.Command, autoencoder *thesis.Autoencoder, data dataset.Set, plan trainPlan) error {
	data.Valid, plan.Steps = nil, plan.pretrain
	trainer, err := train.New(autoencoder, data, plan.Recipe)
	if err != nil {
		return err
	}
	cmd.PrintErrln("pre-training the encoder")
	defer autoencoder.HandBack()
	return runWithProgress(cmd, trainer, plan.Steps, "")
}
