package space

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"continuo/model"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// Shape is a voicing, kept once for all twelve keys: its root is C and its bass lies in the octave from C2.
type Shape struct {
	Keys  music.Keys
	Count float32 // how often it was met
}

// Vocabulary is the voicings that a space decodes to.
type Vocabulary []Shape

const (
	shapesKept = 1000
	mostVoices = 7
	mostShapes = 1 << 14
	tensorName = "vocabulary"
)

func shapeOf(keys music.Keys) music.Keys {
	root := music.Pitch(music.Identify(keys).Root)
	return keys.Up(int((keys.Lowest()-root).Within(36, 47) - keys.Lowest()))
}

// Collect counts the voicings in many drawn examples, and keeps the commonest.
// Plain voicings of every quality are always there, so any name can be found.
func Collect(draw func(*rand.Rand) *model.Example, examples int) Vocabulary {
	counts, random := map[music.Keys]float32{}, rand.New(rand.NewPCG(0, 0))
	for range examples {
		seen := map[music.Keys]bool{} // once for each example, so that no one piece fills the list
		for _, step := range draw(random).Steps {
			keys := step.Target.Sounding
			if keys.Count() <= mostVoices && keys.Classes().Count() >= 3 && step.Target.Struck.Count() >= 3 && keys.Highest()-keys.Lowest() <= 48 {
				seen[shapeOf(keys)] = true
			}
		}
		for shape := range seen {
			counts[shape]++
		}
	}
	shapes := slices.SortedFunc(maps.Keys(counts), func(a, b music.Keys) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.Hash(), b.Hash()))
	})
	// A shape must be all and only the chord that it is named for, give or take its fifth.
	shapes = slices.DeleteFunc(shapes, func(keys music.Keys) bool {
		return keys.Classes().With(7) != music.Identify(keys).Quality.Tones().With(7)
	})
	var vocabulary Vocabulary
	for _, keys := range append(shapes[:min(len(shapes), shapesKept):min(len(shapes), shapesKept)], plainShapes()...) {
		if !slices.ContainsFunc(vocabulary, func(s Shape) bool { return s.Keys == keys }) {
			vocabulary = append(vocabulary, Shape{keys, max(counts[keys], 1)})
		}
	}
	return vocabulary
}

func plainShapes() (shapes []music.Keys) {
	for q := range music.Quality(music.Qualities) {
		for root := range music.Class(12) {
			shapes = append(shapes, shapeOf(music.RootPosition(root, q).Voicing()))
		}
		for tone := range q.Tones().All() {
			if tone == 0 || q.Basic() == q {
				shapes = append(shapes, shapeOf(q.Tones().From(48+music.Pitch(tone))))
			}
		}
	}
	for interval := range music.Pitch(13) {
		shapes = append(shapes, shapeOf(music.KeysOf(48, 48+interval)))
	}
	return shapes
}

// Store adds the vocabulary to a model file: a row for each shape, with its count and then its pitches, padded with zeros.
func (v Vocabulary) Store(file *modelfile.File) {
	data := make([]float32, 0, len(v)*(1+mostVoices))
	for _, shape := range v {
		row := [1 + mostVoices]float32{shape.Count}
		for i, p := range shape.Keys.Pitches() {
			row[1+i] = float32(p)
		}
		data = append(data, row[:]...)
	}
	file.Tensors[tensorName] = modelfile.Tensor{Shape: []int{len(v), 1 + mostVoices}, Data: data}
}

// LoadVocabulary reads what Store wrote.
func LoadVocabulary(file *modelfile.File) (Vocabulary, error) {
	shapes := len(file.Tensors[tensorName].Data) / (1 + mostVoices)
	data, err := file.Tensor(tensorName, shapes, 1+mostVoices)
	if err != nil {
		return nil, err
	}
	if shapes == 0 || shapes > mostShapes {
		return nil, errors.New("the chord vocabulary must hold 1 to 16,384 voicings")
	}
	var vocabulary Vocabulary
	for row := range slices.Chunk(data, 1+mostVoices) {
		shape := Shape{Count: max(row[0], 1)}
		for _, p := range row[1:] {
			if p >= 36 && p <= 96 {
				shape.Keys = shape.Keys.With(music.Pitch(p))
			}
		}
		if shape.Keys.Empty() {
			return nil, errors.New("the chord vocabulary holds an empty voicing")
		}
		vocabulary = append(vocabulary, shape)
	}
	return vocabulary, nil
}
