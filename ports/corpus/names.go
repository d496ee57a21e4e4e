package corpus

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// NameDistance is the Levenshtein distance, as a share of the longer name, under which two names are one.
const NameDistance = 0.2

// longestName, in bytes, keeps comparisons quick whatever a file holds.
const longestName = 80

var unaccented = func() *strings.Replacer {
	pairs := []string{"ß", "ss"}
	for _, letters := range []string{"aàáâãäåą", "cçćč", "eèéêëěę", "iìíîï", "lł", "nñńň", "oòóôõöøő", "rř", "sśš", "uùúûüůű", "yýÿ", "zźżž"} {
		for _, accented := range letters[1:] {
			pairs = append(pairs, string(accented), letters[:1])
		}
	}
	return strings.NewReplacer(pairs...)
}()

// tidy reads a name as UTF-8 or else as Latin-1, which older MIDI files use, and keeps what can be printed.
func tidy(name string) string {
	if !utf8.ValidString(name) {
		var latin []rune
		for _, b := range []byte(name) {
			latin = append(latin, rune(b))
		}
		name = string(latin)
	}
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == '_' || !unicode.IsPrint(r) }), " ")
	return strings.ToValidUTF8(name[:min(len(name), longestName)], "")
}

// wordsOf returns a name's words in lower case, without accents, digits or punctuation.
func wordsOf(name string) []string {
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) { // macOS keeps accents apart in file names
			return -1
		}
		return r
	}, strings.ToLower(tidy(name)))
	return strings.FieldsFunc(unaccented.Replace(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// spelling is a name made ready for comparison.
type spelling struct {
	text    string
	length  int
	letters uint64
}

func spell(words ...string) (s spelling) {
	s.text = strings.Join(words, " ")
	for _, r := range s.text {
		s.length, s.letters = s.length+1, s.letters|1<<(r%64)
	}
	return s
}

// spellName sorts the words, so that "Bach, Johann" is "Johann Bach".
func spellName(name string) spelling {
	return spell(slices.Sorted(slices.Values(wordsOf(name)))...)
}

// near returns the distance between two spellings, if it is nothing or under the limit.
func (s spelling) near(o spelling, limit float64) (float64, bool) {
	longer := max(s.length, o.length, 1)
	fewestEdits := max(s.length-o.length, o.length-s.length, bits.OnesCount64(s.letters&^o.letters), bits.OnesCount64(o.letters&^s.letters))
	if float64(fewestEdits)/float64(longer) > limit {
		return 0, false
	}
	distance := float64(levenshtein.ComputeDistance(s.text, o.text)) / float64(longer)
	return distance, distance < limit || distance == 0
}

// Merge says that one name was taken for another.
type Merge struct {
	Name     string  `json:"name"`
	Into     string  `json:"into"`
	Distance float64 `json:"distance"`
}

// mergeNames joins each name to the nearest commoner one within the limit. A name
// that was itself merged attracts no others, so that a chain cannot join strangers.
func mergeNames(counts map[string]int, limit float64) (merges []Merge) {
	var kept []string
	var spellings []spelling
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		own, best := spellName(name), Merge{Name: name}
		for i, other := range spellings {
			if distance, near := own.near(other, limit); near && (best.Into == "" || distance < best.Distance) {
				best.Into, best.Distance = kept[i], distance
			}
		}
		if best.Into != "" {
			merges = append(merges, best)
		} else {
			kept, spellings = append(kept, name), append(spellings, own)
		}
	}
	return merges
}
