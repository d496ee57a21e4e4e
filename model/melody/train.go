package melody

import (
	"math/rand/v2"
	"slices"

	"continuo/model/kernel"
	"continuo/model/melody/adam"
	"continuo/model/melody/ngram"
)

// The recipe was chosen on excerpts of the training corpus and on its valid split.
const (
	epochs = 6
	// A large set is learned in batches of fullBatch notes at fullRate. A small one
	// takes smaller and slower steps, so as to take leastSteps in an epoch.
	fullBatch, fullRate, leastSteps = 128, 0.012, 300
	// forgetting is the weight decay of one epoch, as an exponent. It is the only guard against overfitting.
	forgetting = 3
	// poolSize is how many notes, from several lines, are shuffled together.
	poolSize = 2048
)

type example struct {
	question
	right int
}

type trainer struct {
	*learner
	library            *library
	optimiser          *adam.Optimiser
	random             *rand.Rand
	asker              asker
	pool               []example // its spare capacity keeps buffers to use again
	seen, total, batch int       // in notes
	rate, decay        float32
}

// Train fits a model to lines that hold at least one note between them.
func Train(lines []Line, seed uint64) *Model {
	notes := 0
	for _, line := range lines {
		notes += len(line.Pitches)
	}
	m := &Model{}
	if notes <= libraryLimit {
		m.library = newLibrary(lines)
	}
	m.network = newNetwork(kernel.Floats(networkSize(m.origins())))
	t := &trainer{library: m.library, random: rand.New(rand.NewPCG(seed, 0)), total: epochs * notes}
	t.batch = min(1+notes/leastSteps, fullBatch)
	t.rate = fullRate * root(float32(t.batch)/fullBatch)
	t.decay = forgetting * float32(t.batch) / (t.rate * float32(max(notes, leastSteps)))
	m.network.randomise(t.random)
	t.learner, t.asker.question = newLearner(m.network), newQuestion()
	t.optimiser = adam.New(t.all, t.gradient.all)
	for range epochs {
		for _, i := range t.random.Perm(len(lines)) {
			t.read(lines[i])
		}
	}
	t.drain()
	return m
}

// read adds a line's notes to the pool. The line is out of the library meanwhile,
// so that the network learns how far to trust it on a tune that it does not hold.
func (t *trainer) read(line Line) {
	if t.library != nil {
		t.library.count(line, (*ngram.Counts).Remove)
		defer t.library.count(line, (*ngram.Counts).Add)
		t.asker.origin = t.library.origins[line.Origin]
		if t.random.IntN(10) == 0 {
			t.asker.origin = 0
		}
		t.asker.shelf = &t.library.shelves[t.asker.origin]
	}
	var h history
	for _, p := range line.Pitches {
		t.asker.ask(&h)
		t.pool = slices.Grow(t.pool, 1)[:len(t.pool)+1]
		e := &t.pool[len(t.pool)-1]
		e.entries, e.ends = append(e.entries[:0], t.asker.entries...), append(e.ends[:0], t.asker.ends...)
		if e.right = slices.Index(t.asker.candidates, p); e.right < 0 {
			e.right = len(t.asker.candidates)
		}
		if len(t.pool) == poolSize {
			t.drain()
		}
		h.add(p, true)
	}
}

// drain learns from the pool in random order, and empties it.
func (t *trainer) drain() {
	for _, i := range t.random.Perm(len(t.pool)) {
		t.learn(&t.pool[i].question, t.pool[i].right)
		if t.seen++; t.seen%t.batch == 0 {
			t.optimiser.Step(t.rate*adam.Rate(float32(t.seen)/float32(t.total)), t.decay)
			t.refresh()
		}
	}
	t.pool = t.pool[:0]
}
