package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"continuo/model/melody/study"
	"continuo/model/music"
	"continuo/ports/tunes"
)

type melodyClassification struct {
	melodyFlags
	model   string
	without []string
}

func melodyClassifyCommand() *cobra.Command {
	var f melodyClassification
	cmd := &cobra.Command{
		Use:   "classify PATH...",
		Short: "Say which class each melody belongs to, or measure how well that can be done",
		Example: "  continuo melody classify tune.mid --model dances.safetensors\n" +
			"  continuo melody classify reels jigs --cross-validate",
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.add(cmd)
	f.addSplit(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "a classifier made by 'melody train --classifier'")
	cmd.Flags().Bool("cross-validate", false, "train on nine folds and classify the tenth, in turn; the default without --model")
	cmd.Flags().StringSliceVar(&f.without, "without", nil,
		"origins to leave out (default: chorales, when cross-validating a JSON Lines file of three origins or more)")
	cmd.MarkFlagsMutuallyExclusive("model", "cross-validate")
	return cmd
}

func (f *melodyClassification) run(cmd *cobra.Command, paths []string) error {
	o, err := f.options()
	if err != nil {
		return err
	}
	all, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	origins := study.Origins(all)
	if f.model == "" && !cmd.Flags().Changed("without") && tunes.IsJSONLines(paths[0]) && len(origins) > 2 && slices.Contains(origins, "chorales") {
		f.without = []string{"chorales"} // the published task is folk songs only
		cmd.PrintErrln(`leaving out chorales; --without "" keeps them`)
	}
	all = study.Where(all, func(t *music.Tune) bool { return !slices.Contains(f.without, t.Origin) })
	if f.model != "" {
		return f.judge(cmd, all)
	}
	if len(origins) == 1 {
		return fmt.Errorf("give --model to classify these melodies, or two classes or more to cross-validate; found only %q", origins[0])
	}
	confusion, err := study.CrossClassify(all, o)
	if err != nil {
		return err
	}
	views := []string{"pitch"}
	if o.Arch == study.Best {
		views = study.ViewNames()
	}
	return report(cmd, struct {
		*study.Confusion
		Arch  study.Arch `json:"arch"`
		Order int        `json:"order,omitempty"`
		Views []string   `json:"views"`
	}{confusion, o.Arch, o.Order, views}, confusionText(confusion))
}

// judge adds the confusion matrix when every melody's origin is one of the classes.
func (f *melodyClassification) judge(cmd *cobra.Command, all []music.Tune) error {
	classifier, err := openMelodyModel(f.model, study.LoadClassifier)
	if err != nil {
		return err
	}
	var verdicts []study.Verdict
	var rows [][]string
	for i := range all {
		v := classifier.Classify(&all[i])
		verdicts, rows = append(verdicts, v), append(rows, []string{v.Name, v.Class, fmt.Sprintf("%.0f%%", 100*v.Probabilities[v.Class])})
	}
	text := melodyTable(rows)
	var confusion *study.Confusion
	if len(all) > 1 {
		confusion = study.Confuse(classifier.Classes, all, verdicts)
	}
	if confusion != nil {
		text += "\n" + confusionText(confusion)
	}
	return report(cmd, struct {
		Melodies []study.Verdict `json:"melodies"`
		*study.Confusion
	}{verdicts, confusion}, text)
}

func confusionText(c *study.Confusion) string {
	rows := [][]string{append([]string{"judged as:"}, c.Classes...)}
	for i, counts := range c.Counts {
		row := []string{c.Classes[i]}
		for _, count := range counts {
			row = append(row, fmt.Sprint(count))
		}
		rows = append(rows, row)
	}
	return melodyTable(rows) + fmt.Sprintf("Accuracy: %.2f%% of melodies, %.2f%% as a mean over classes.\n", c.Accuracy, c.Balanced)
}
