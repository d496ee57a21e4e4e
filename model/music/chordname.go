package music

import (
	"fmt"
	"regexp"
	"strings"
)

// ParseChord reads a name in any common spelling: Bb, B♭, bb, F#m7/A, CΔ7, C-7, Cø.
// One with more extensions than any Quality has, such as C13b9, keeps those that matter most.
func ParseChord(name string) (Chord, error) {
	body, slash, inverted := cutBass(strings.TrimSpace(name))
	root, suffix, ok := cutNoteName(body)
	quality, known := parseQuality(suffix)
	bass, rest := root, ""
	if ok && inverted {
		bass, rest, ok = cutNoteName(strings.TrimSpace(slash))
	}
	if !ok || !known || rest != "" {
		return Chord{}, fmt.Errorf("%q is not a chord name: write it like C, Am, Bb7 or F#m7/A", name)
	}
	return Chord{Class(0).Up(root), quality, Class(0).Up(bass)}, nil
}

// extensionSlash parts two numbers, as in C6/9 and C7/b9.
var extensionSlash = regexp.MustCompile(`(\d)/([b♭#♯]?\d)`)

func cutBass(name string) (body, bass string, found bool) {
	for extensionSlash.MatchString(name) {
		name = extensionSlash.ReplaceAllString(name, "$1$2")
	}
	return strings.Cut(name, "/")
}

// The only place where letter case carries meaning is a lone M against a lone m.
var (
	wordMarks = strings.NewReplacer("MAJOR", "maj", "Major", "maj", "major", "maj", "MAJ", "maj", "Maj", "maj", "maj", "maj",
		"MINOR", "m", "Minor", "m", "minor", "m", "MIN", "m", "Min", "m", "min", "m", "MI", "m", "mi", "m",
		"∆", "Δ", "△", "Δ", "^", "Δ", "omit", "no", "OMIT", "no",
		"DIM", "dim", "DIm", "dim", "DOM", "dom", "MADD", "madd", "M7B5", "m7b5", "madd", "madd", "Ma", "maj", "ma", "maj", "M", "maj")
	symbolMarks = strings.NewReplacer("Δ7", "maj7", "Δ9", "maj9", "Δ1", "maj1", "Δ", "maj7", "7maj", "maj7",
		"-", "m", "−", "m", "°", "dim", "º", "dim", "+", "aug", "♭", "b", "♯", "#", "Ø", "ø", "(", "", ")", "", " ", "", ",", "")
)

func parseQuality(suffix string) (Quality, bool) {
	suffix = strings.ToLower(symbolMarks.Replace(wordMarks.Replace(suffix)))
	if rest, ok := strings.CutPrefix(suffix, "o"); ok {
		suffix = "dim" + rest
	}
	for q := range Quality(Qualities) {
		for spelling := range strings.SplitSeq(qualities[q].spellings, " ") {
			if spelling == suffix {
				return q, true
			}
		}
	}
	tones, ok := writtenTones(suffix)
	q := qualityWithin(tones)
	return q, ok && q != SingleNote
}

const changePattern = `(add|no|b|m|#|aug)(13|11|[2-79])|maj7|sus[24]?|alt|aug|13|11|9`

var (
	// chartSuffix is a triad, the height of the stack on it, and changes to that.
	chartSuffix = regexp.MustCompile(`^(m|dim|aug|ø|h|)(maj|)(69|13|11|[679]|)((?:` + changePattern + `)*)$`)
	chartChange = regexp.MustCompile(changePattern)

	triadTones = map[string]Classes{
		"": Major.Tones(), "m": Minor.Tones(), "dim": Diminished.Tones(), "aug": Augmented.Tones(), "ø": HalfDiminished.Tones(), "h": HalfDiminished.Tones(),
	}
	stackTones  = map[string]Classes{"6": ClassesOf(9), "69": ClassesOf(9, 2), "7": ClassesOf(10), "9": ClassesOf(10, 2), "11": ClassesOf(10, 2, 5), "13": ClassesOf(10, 2, 9)}
	degreeTones = map[string]Class{"2": 2, "3": 4, "4": 5, "5": 7, "6": 9, "7": 10, "9": 2, "11": 5, "13": 9}
)

// writtenTones returns the intervals that a lower-case suffix asks for.
func writtenTones(suffix string) (Classes, bool) {
	parts := chartSuffix.FindStringSubmatch(suffix)
	if parts == nil {
		return 0, false
	}
	triad, tones, thirds := parts[1], triadTones[parts[1]]|stackTones[parts[3]], ClassesOf(3, 4)
	swap := func(old Classes, new Class) { tones = (tones &^ old).With(new) }
	if seventh := tones & ClassesOf(10); seventh != 0 && parts[2] == "maj" {
		swap(seventh, 11)
	} else if seventh != 0 && triad == "dim" {
		swap(seventh, 9)
	}
	for _, change := range chartChange.FindAllStringSubmatch(parts[4], -1) {
		word, how, natural := change[0], change[1], degreeTones[change[2]]
		switch its := ClassesOf(int(natural)); {
		case word == "no3":
			tones &^= thirds
		case how == "no":
			tones &^= its
		case how == "m" && parts[3] == "": // after a number it was a minus sign, but here it could mean minor
			return 0, false
		case how == "b" || how == "m":
			swap(its, natural.Up(-1))
		case how == "#" || how == "aug":
			swap(its, natural.Up(1))
		case how != "":
			swap(0, natural)
		case word == "maj7":
			swap(ClassesOf(10), 11)
		case word == "sus2":
			swap(thirds, 2)
		case strings.HasPrefix(word, "sus"):
			swap(thirds, 5)
		case word == "aug":
			swap(perfectFifth, 8)
		case word == "alt":
			tones = Augmented7.Tones()
		default:
			swap(0, degreeTones[word])
		}
	}
	return tones, true
}

// toneWorth ranks the intervals as a pianist would who is short of fingers: thirds and sevenths, then what is altered.
var toneWorth = [12]int{0, 3, 1, 4, 5, 2, 3, 1, 3, 2, 4, 4}

// qualityWithin returns the quality that keeps most of the tones and adds none,
// except a fifth that takes no altered fifth's place.
func qualityWithin(written Classes) (best Quality) {
	most := -1
	for q := range Quality(Qualities) {
		worth := 0
		for tone := range (q.Tones() & written).All() {
			worth += toneWorth[tone]
		}
		if added := q.Tones() &^ written; added == perfectFifth && written&ClassesOf(6, 8)&^q.Tones() == 0 {
			worth -= 2
		} else if added != 0 {
			continue
		}
		if worth > most {
			best, most = q, worth
		}
	}
	return best
}
