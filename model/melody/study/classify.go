package study

import (
	"fmt"
	"math"
	"slices"

	"continuo/model/cores"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// Classifier says where a tune is from.
type Classifier struct {
	Classes []string
	judge   judge
}

// judge gives each class a log-probability in nats, up to a constant.
type judge interface {
	scores(t *music.Tune) []float64
	parts() []*modelfile.File
}

// predictors is the poster's judge: one model a class, and the least surprised wins.
type predictors []Predictor

func (all predictors) scores(t *music.Tune) []float64 {
	scores := make([]float64, len(all))
	for class, p := range all {
		scores[class] = -math.Ln2 * surprise(p, t, "")
	}
	return scores
}

// TrainClassifier learns to tell the tunes' origins apart.
func TrainClassifier(tunes []music.Tune, o Options) (*Classifier, error) {
	if err := checkClasses(tunes, o); err != nil {
		return nil, err
	}
	return trainClassifier(tunes, o), nil
}

func checkClasses(tunes []music.Tune, o Options) error {
	if err := o.check(tunes); err != nil {
		return err
	}
	if classes := Origins(tunes); len(classes) < 2 {
		return fmt.Errorf("a classifier needs two classes or more, one a folder or origin; found only %q", classes[0])
	}
	return nil
}

func trainClassifier(tunes []music.Tune, o Options) *Classifier {
	classes := Origins(tunes)
	if o.Arch == Best {
		return &Classifier{classes, trainPanel(tunes, classes)}
	}
	all := make(predictors, len(classes))
	cores.Each(len(all), func(_, class int) { all[class] = train(from(tunes, classes[class]), o) })
	return &Classifier{classes, all}
}

// Verdict is the class of one tune, with each class's probability.
type Verdict struct {
	Name          string             `json:"name"`
	Class         string             `json:"class"`
	Probabilities map[string]float64 `json:"probabilities"`
}

// Classify judges a tune by its notes and metre, never by its name or origin.
func (c *Classifier) Classify(t *music.Tune) Verdict {
	chances := softmax(c.judge.scores(t))
	v := Verdict{t.Name, c.Classes[slices.Index(chances, slices.Max(chances))], map[string]float64{}}
	for class, name := range c.Classes {
		v.Probabilities[name] = chances[class]
	}
	return v
}

// softmax turns scores into probabilities, in place.
func softmax(scores []float64) []float64 {
	top, sum := slices.Max(scores), 0.0
	for i, score := range scores {
		scores[i] = math.Exp(score - top)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return scores
}

// Confusion counts tunes by true class (row) and verdict (column).
type Confusion struct {
	Classes  []string `json:"classes"`
	Counts   [][]int  `json:"confusion"`
	Accuracy float64  `json:"accuracy"` // percent of all tunes
	// Balanced is the mean of the classes' own accuracies.
	Balanced float64 `json:"balanced_accuracy"`
}

// Confuse compares verdicts with the tunes' origins. It returns nil if an origin is not among the classes.
func Confuse(classes []string, tunes []music.Tune, verdicts []Verdict) *Confusion {
	c := &Confusion{Classes: classes, Counts: make([][]int, len(classes))}
	for row := range c.Counts {
		c.Counts[row] = make([]int, len(classes))
	}
	sizes := map[int]int{}
	for i := range tunes {
		row := slices.Index(classes, tunes[i].Origin)
		if row < 0 {
			return nil
		}
		c.Counts[row][slices.Index(classes, verdicts[i].Class)]++
		sizes[row]++
	}
	for row, counts := range c.Counts {
		right := 100 * float64(counts[row])
		c.Accuracy += right / float64(len(tunes))
		c.Balanced += right / float64(max(sizes[row], 1)*len(sizes))
	}
	return c
}

// CrossClassify judges each tune with a classifier trained on the other folds.
func CrossClassify(tunes []music.Tune, o Options) (*Confusion, error) {
	if err := checkClasses(tunes, o); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(tunes))
	err := eachFold(tunes, true, func(training []music.Tune, tested []int) {
		c := trainClassifier(training, o)
		for _, i := range tested {
			verdicts[i] = c.Classify(&tunes[i])
		}
	})
	if err != nil {
		return nil, err
	}
	return Confuse(Origins(tunes), tunes, verdicts), nil
}
