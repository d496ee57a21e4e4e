package osc

import (
	"errors"
	"strings"
)

var errUnclosed = errors.New("a [ or { is never closed")

func isPattern(address string) bool {
	return strings.ContainsAny(address, "?*[{") || strings.Contains(address, "//")
}

// checkPattern comes before match.
func checkPattern(pattern string) error {
	for {
		open := strings.IndexAny(pattern, "[{")
		if open < 0 {
			return nil
		}
		var closed bool
		if _, pattern, closed = strings.Cut(pattern[open:], closerOf(pattern[open])); !closed {
			return errUnclosed
		}
	}
}

func closerOf(opener byte) string {
	if opener == '[' {
		return "]"
	}
	return "}"
}

// positions has a bit for each length of the start of an address that the pattern so far can cover.
// Following all of them at once means that no pattern makes the matcher backtrack.
type positions uint64

// match takes OSC 1.0's ?, *, [a-z], [!a] and {a,b}, and 1.1's //. The address is under 64 bytes long.
func match(pattern, address string) bool {
	at := positions(1)
	for pattern != "" && at != 0 {
		c, rest := pattern[0], pattern[1:]
		var inside string
		switch {
		case c == '*':
			at = at.repeat(address, func(b byte) bool { return b != '/' })
		case c == '/' && strings.HasPrefix(rest, "/"):
			at |= at.step(address, func(b byte) bool { return b == '/' }).repeat(address, func(byte) bool { return true })
		case c == '?':
			at = at.step(address, func(b byte) bool { return b != '/' })
		case c == '[':
			inside, rest, _ = strings.Cut(rest, "]")
			at = at.step(address, func(b byte) bool { return b != '/' && inClass(inside, b) })
		case c == '{':
			inside, rest, _ = strings.Cut(rest, "}")
			at = at.anyOf(address, inside)
		default:
			at = at.step(address, func(b byte) bool { return b == c })
		}
		pattern = rest
	}
	return at>>len(address)&1 == 1
}

func (at positions) step(address string, fits func(byte) bool) (next positions) {
	for i := range len(address) {
		if at>>i&1 == 1 && fits(address[i]) {
			next |= 2 << i
		}
	}
	return next
}

func (at positions) repeat(address string, fits func(byte) bool) positions {
	for i := range len(address) {
		if at>>i&1 == 1 && fits(address[i]) {
			at |= 2 << i
		}
	}
	return at
}

func (at positions) anyOf(address, words string) (next positions) {
	for word := range strings.SplitSeq(words, ",") {
		for i := range len(address) + 1 {
			if at>>i&1 == 1 && strings.HasPrefix(address[i:], word) {
				next |= 1 << (i + len(word))
			}
		}
	}
	return next
}

func inClass(class string, b byte) bool {
	class, negated := strings.CutPrefix(class, "!")
	for i := 0; i < len(class); i++ {
		low, high := class[i], class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			high, i = class[i+2], i+2
		}
		if low <= b && b <= high {
			return !negated
		}
	}
	return negated
}
