package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/model/melody/study"
	"continuo/model/music"
)

type melodyEvaluation struct {
	melodyFlags
	model                   string
	crossValidate, separate bool
}

// melodyScore is a score with its method.
type melodyScore struct {
	study.Score
	Arch   study.Arch `json:"arch,omitempty"`
	Order  int        `json:"order,omitempty"`
	Method string     `json:"method"`
}

func melodyEvalCommand() *cobra.Command {
	var f melodyEvaluation
	cmd := &cobra.Command{
		Use:   "eval PATH...",
		Short: "Measure how well the next pitch is predicted, in bits a note",
		Example: "  continuo melody eval song.mid\n" +
			"  continuo melody eval melodies.jsonl.gz --arch drbm --order 2,3,4,5 --cross-validate",
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.add(cmd)
	f.addSplit(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "the model file to score (default: the built-in model)")
	cmd.Flags().BoolVar(&f.crossValidate, "cross-validate", false, "train on nine folds and score the tenth, in turn; --arch without --model implies it")
	cmd.Flags().BoolVar(&f.separate, "separate", false, "best: train one model a set, as drbm and ngram always do")
	cmd.MarkFlagsMutuallyExclusive("model", "cross-validate")
	return cmd
}

func (f *melodyEvaluation) run(cmd *cobra.Command, paths []string) error {
	options, err := f.optionsByOrder()
	if err != nil {
		return err
	}
	all, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	if !f.crossValidate && (f.model != "" || !cmd.Flags().Changed("arch")) {
		return f.scoreModel(cmd, all)
	}
	var scores []melodyScore
	for _, o := range options {
		o.Separate = f.separate
		score := melodyScore{Arch: o.Arch, Order: o.Order, Method: "cross-validated, pitch only, one model a set"}
		if o.Pooled() {
			score.Method = "cross-validated, pitch only, one model for the training folds of all sets"
		}
		if score.Score, err = study.CrossValidate(all, o); err != nil {
			return err
		}
		scores = append(scores, score)
	}
	return reportMelodyScores(cmd, scores...)
}

func (f *melodyEvaluation) scoreModel(cmd *cobra.Command, all []music.Tune) error {
	predictor, err := openPredictor(f.model)
	if err != nil {
		return err
	}
	return reportMelodyScores(cmd, melodyScore{Score: study.Evaluate(predictor, all), Method: "a trained model, pitch only"})
}

// reportMelodyScores prints a column for each score.
func reportMelodyScores(cmd *cobra.Command, scores ...melodyScore) error {
	rows := [][]string{{"set", "melodies", "notes"}}
	for _, set := range scores[0].Sets {
		rows = append(rows, []string{set.Origin, fmt.Sprint(set.Melodies), fmt.Sprint(set.Notes)})
	}
	rows = append(rows, []string{"mean", "", ""})
	for _, score := range scores {
		column := []string{"bits"}
		if score.Order > 0 {
			column[0] = fmt.Sprintf("%s-%d", score.Arch, score.Order)
		}
		for _, set := range append(score.Sets, study.SetScore{CrossEntropy: score.CrossEntropy}) {
			column = append(column, fmt.Sprintf("%.3f", set.CrossEntropy))
		}
		for i, cell := range column {
			rows[i] = append(rows[i], cell)
		}
	}
	var value any = scores[0]
	if len(scores) > 1 {
		value = map[string]any{"orders": scores}
	}
	return report(cmd, value, melodyTable(rows)+"Bits a note: "+scores[0].Method+".\n")
}
