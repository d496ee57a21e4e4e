package configs

import (
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestQuote keeps an error short, and the search for a near miss quick, whatever was typed.
const longestQuote = 60

// Spelling returns a name as the tables spell it: in lower case, and with British spellings.
// It allocates only if the name was spelt otherwise, which a strings.Replacer cannot promise.
func Spelling(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, pair := range [...][2]string{{"reharmoniz", "reharmonis"}, {"meter", "metre"}, {"towards", "toward"}} {
		name = strings.ReplaceAll(name, pair[0], pair[1])
	}
	return name
}

// Quote shows what a user typed, shortened, with control characters escaped.
func Quote(text string) string {
	if len(text) > longestQuote {
		text = strings.ToValidUTF8(text[:longestQuote], "") + "..."
	}
	return strconv.Quote(text)
}

// ListOf joins words as "a, b or c".
func ListOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// DidYouMean returns " (did you mean NAME?)" for the name that was probably intended, or "".
func DidYouMean(typed string, names []string) string {
	if len(typed) > longestQuote {
		return ""
	}
	typed = Spelling(typed)
	best, least := "", min(len(typed)/3+1, 3)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(name))
		if len(typed) >= 3 && strings.HasPrefix(name, typed) {
			distance = 1
		}
		if distance < least && distance < len(typed) {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}
