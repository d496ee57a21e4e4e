package music

import "strings"

// Quality is a chord's type, apart from its root.
type Quality uint8

// The first BasicQualities of these are the ones a network names. Their order
// is part of the model file format.
const (
	Major Quality = iota
	Minor
	Diminished
	Augmented
	Sus4
	Sus2
	Dominant7
	Major7
	Minor7
	HalfDiminished
	Diminished7
	Sixth
	Minor6
	MinorMajor7
	Dominant7Sus4
	Augmented7

	Dominant9
	Major9
	Minor9
	Add9
	MinorAdd9
	SixNine
	Dominant7Flat9
	Dominant7Sharp9
	Dominant7Sharp11
	Dominant7Flat5
	Dominant7Flat13
	Dominant9Sus4
	Dominant11
	Dominant13
	Minor11
	Minor13
	Major7Sharp11
	Major13
	Fifth
	SingleNote

	// Qualities counts all of the above.
	Qualities      = int(SingleNote) + 1
	BasicQualities = int(Dominant9)
)

var qualities = [Qualities]struct {
	tones     Classes
	basic     Quality
	triad     Quality
	rarity    float32 // how much better the keys must fit to earn this name
	spellings string  // the first is printed
}{
	Major:            {ClassesOf(0, 4, 7), Major, Major, 0, " maj"},
	Minor:            {ClassesOf(0, 3, 7), Minor, Minor, 0.02, "m"},
	Diminished:       {ClassesOf(0, 3, 6), Diminished, Diminished, 0.3, "dim"},
	Augmented:        {ClassesOf(0, 4, 8), Augmented, Augmented, 0.4, "aug #5 maj#5"},
	Sus4:             {ClassesOf(0, 5, 7), Sus4, Major, 0.3, "sus4 sus"},
	Sus2:             {ClassesOf(0, 2, 7), Sus2, Major, 0.35, "sus2 2"},
	Dominant7:        {ClassesOf(0, 4, 7, 10), Dominant7, Major, 0.1, "7 dom7 dom"},
	Major7:           {ClassesOf(0, 4, 7, 11), Major7, Major, 0.15, "maj7"},
	Minor7:           {ClassesOf(0, 3, 7, 10), Minor7, Minor, 0.1, "m7"},
	HalfDiminished:   {ClassesOf(0, 3, 6, 10), HalfDiminished, Diminished, 0.3, "m7b5 ø ø7 m7m5"},
	Diminished7:      {ClassesOf(0, 3, 6, 9), Diminished7, Diminished, 0.3, "dim7"},
	Sixth:            {ClassesOf(0, 4, 7, 9), Sixth, Major, 0.3, "6 maj6 add6"},
	Minor6:           {ClassesOf(0, 3, 7, 9), Minor6, Minor, 0.4, "m6"},
	MinorMajor7:      {ClassesOf(0, 3, 7, 11), MinorMajor7, Minor, 0.6, "mMaj7 mmaj7"},
	Dominant7Sus4:    {ClassesOf(0, 5, 7, 10), Dominant7Sus4, Major, 0.45, "7sus4 7sus"},
	Augmented7:       {ClassesOf(0, 4, 8, 10), Augmented7, Augmented, 0.6, "7#5 aug7 7aug 7aug5 7alt"},
	Dominant9:        {ClassesOf(0, 4, 7, 10, 2), Dominant7, Major, 0.35, "9"},
	Major9:           {ClassesOf(0, 4, 7, 11, 2), Major7, Major, 0.35, "maj9"},
	Minor9:           {ClassesOf(0, 3, 7, 10, 2), Minor7, Minor, 0.35, "m9"},
	Add9:             {ClassesOf(0, 4, 7, 2), Major, Major, 0.35, "add9 add2"},
	MinorAdd9:        {ClassesOf(0, 3, 7, 2), Minor, Minor, 0.45, "madd9 madd2"},
	SixNine:          {ClassesOf(0, 4, 7, 9, 2), Sixth, Major, 0.5, "69"},
	Dominant7Flat9:   {ClassesOf(0, 4, 7, 10, 1), Dominant7, Major, 0.5, "7b9"},
	Dominant7Sharp9:  {ClassesOf(0, 4, 7, 10, 3), Dominant7, Major, 0.6, "7#9"},
	Dominant7Sharp11: {ClassesOf(0, 4, 7, 10, 6), Dominant7, Major, 0.7, "7#11"},
	Dominant7Flat5:   {ClassesOf(0, 4, 6, 10), Dominant7, Major, 0.7, "7b5"},
	Dominant7Flat13:  {ClassesOf(0, 4, 7, 10, 8), Dominant7, Major, 0.7, "7b13"},
	Dominant9Sus4:    {ClassesOf(0, 5, 7, 10, 2), Dominant7Sus4, Major, 0.6, "9sus4 9sus"},
	Dominant11:       {ClassesOf(0, 4, 7, 10, 2, 5), Dominant7, Major, 0.7, "11"},
	Dominant13:       {ClassesOf(0, 4, 7, 10, 2, 9), Dominant7, Major, 0.55, "13"},
	Minor11:          {ClassesOf(0, 3, 7, 10, 2, 5), Minor7, Minor, 0.55, "m11"},
	Minor13:          {ClassesOf(0, 3, 7, 10, 2, 9), Minor7, Minor, 0.75, "m13"},
	Major7Sharp11:    {ClassesOf(0, 4, 7, 11, 6), Major7, Major, 0.7, "maj7#11"},
	Major13:          {ClassesOf(0, 4, 7, 11, 2, 9), Major7, Major, 0.7, "maj13"},
	Fifth:            {ClassesOf(0, 7), Major, Major, 0.1, "5"},
	SingleNote:       {ClassesOf(0), Major, Major, 0, "(1) 1"},
}

// Tones returns the chord's intervals above its root.
func (q Quality) Tones() Classes { return qualities[q].tones }

// Basic drops extensions past the seventh.
func (q Quality) Basic() Quality { return qualities[q].basic }

// Triad returns the triad that the chord is built on; suspensions count as major.
func (q Quality) Triad() Quality { return qualities[q].triad }

// Rarity runs from 0 for a major triad to about 0.75 for the most ornate chords.
func (q Quality) Rarity() float32 { return qualities[q].rarity }

// String returns the suffix of a chord name: empty for a major triad.
func (q Quality) String() string {
	printed, _, _ := strings.Cut(qualities[q].spellings, " ")
	return printed
}
