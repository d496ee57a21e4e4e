package words

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/music"
	"continuo/model/train"
)

// The music wanders within one family of chords, and seldom changes to the other. Every chord lasts two frames.
var families = [][]music.Keys{
	{music.KeysOf(60, 64, 67), music.KeysOf(60, 65, 69), music.KeysOf(59, 62, 67)},
	{music.KeysOf(61, 66, 70), music.KeysOf(63, 66, 71), music.KeysOf(61, 65, 68)},
}

func trained(t *testing.T, method string) *Network {
	t.Helper()
	var roll []music.Keys
	for random, family, chord := rand.New(rand.NewPCG(1, 1)), 0, 0; len(roll) < 1000; {
		if chord = (chord + 1 + random.IntN(2)) % 3; random.IntN(20) == 0 {
			family = 1 - family
		}
		roll = append(roll, families[family][chord], families[family][chord])
	}
	data := dataset.FromRolls(slices.Collect(slices.Chunk(roll, 24)), nil, 0)
	n := New(method, data.Draw, data.Steps)
	n.Context = 2
	n.Weights().Randomise(rand.New(rand.NewPCG(1, 1)))
	n.Study(data.Draw, data.Steps)
	trainer, err := train.New(n, data, train.Recipe{Steps: 150, Batch: 4, Shard: 4, Length: 24, Rate: 0.03, Checks: 1})
	if err == nil {
		err = trainer.Run(t.Context(), "", func(train.Progress) {})
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestEachMethodLearnsWhichChordsGoTogether(t *testing.T) {
	for _, method := range []string{SkipGram, CBOW, GloVe} {
		s := trained(t, method).NewStream(model.Changes)
		s.Hear(music.Strike(families[0][2]), model.Cue{})
		s.Hear(music.Strike(families[0][0]), model.Cue{})
		own, other, again := s.Score(music.Strike(families[0][1])), s.Score(music.Strike(families[1][1])), s.Score(music.Strike(families[0][0]))
		if own > 1.2 || other < own+1 || again < other {
			t.Errorf("%s: its own family costs %v, the other %v, and a repeat %v", method, own, other, again)
		}
	}
}

func TestSamplesFollowTheScores(t *testing.T) {
	const draws = 2000
	s, counts := trained(t, CBOW).NewStream(model.Frames), map[music.Keys]float64{}
	s.Hear(music.Strike(families[1][0]), model.Cue{})
	draw := &model.Draw{Random: rand.New(rand.NewPCG(1, 1)), Temperature: 1, Allowed: music.Piano}
	for range draws {
		counts[s.Sample(draw).Sounding]++
	}
	for keys, count := range counts {
		if chance := math.Exp(-float64(s.Score(music.Strike(keys)))); math.Abs(count/draws-chance) > 0.04 {
			t.Errorf("%v has a chance of %v, and was drawn %v of the time", keys, chance, count/draws)
		}
	}
	if held := counts[families[1][0]] / draws; held < 0.4 || held > 0.6 {
		t.Errorf("it held %v of the time, where the music holds half", held)
	}
}

func TestAChordThatIsNoWordStillHasAPointAndAChance(t *testing.T) {
	n, stranger := trained(t, SkipGram), families[0][0].With(69)
	if point := n.Embed(stranger); point == (model.Point{}) || point == n.Embed(families[0][0]) {
		t.Errorf("its point is %v", point)
	}
	if loss := n.NewStream(model.Frames).Score(music.Strike(stranger)); !(loss > 0 && loss < 30) {
		t.Errorf("it costs %v", loss)
	}
}
