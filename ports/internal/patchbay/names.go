package patchbay

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"continuo/ports"
)

// Choose returns the one peer that a user's text stands for: a whole name or
// address, or else a part of a name, in any letter case.
func Choose(side Side, text string, peers []ports.Peer) (ports.Peer, error) {
	wanted := strings.ToLower(strings.TrimSpace(text))
	var fitting []ports.Peer
	for _, fits := range []func(ports.Peer) bool{
		func(p ports.Peer) bool { return p.Name == text },
		func(p ports.Peer) bool {
			return strings.ToLower(p.Name) == wanted || p.Address != "" && p.Address == wanted
		},
		func(p ports.Peer) bool { return strings.Contains(strings.ToLower(p.Name), wanted) },
	} {
		if len(fitting) == 0 {
			fitting = slices.DeleteFunc(slices.Clone(peers), func(p ports.Peer) bool { return !fits(p) })
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return ports.Peer{}, fmt.Errorf("%q fits more than one MIDI %v: choose from %s", text, side, quoted(fitting))
	case len(peers) > 0:
		return ports.Peer{}, fmt.Errorf("no MIDI %v is called %q: choose from %s", side, text, quoted(peers))
	}
	return ports.Peer{}, fmt.Errorf("no MIDI %v is called %q: there are none", side, text)
}

func quoted(peers []ports.Peer) string {
	names := make([]string, len(peers))
	for i, peer := range peers {
		names[i] = strconv.Quote(peer.Name)
	}
	return strings.Join(names, ", ")
}

// NumberTwins adds " #2" and so on to names that repeat, as two keyboards of one make do.
func NumberTwins(peers []ports.Peer) []ports.Peer {
	seen := map[string]int{}
	for i, peer := range peers {
		if seen[peer.Name]++; seen[peer.Name] > 1 {
			peers[i].Name += " #" + strconv.Itoa(seen[peer.Name])
		}
	}
	return peers
}

var (
	loopbackName = regexp.MustCompile(`(?i)midi through|loopmidi|loopbe|loopback|midi yoke|\biac\b`)
	// Windows MIDI Services makes loopbacks with two ends: what is sent to (A) comes from (B).
	cableEnd = regexp.MustCompile(`\s*\([AB]\)$`)
)

// IsLoopback reports whether a name is one that loopback drivers give their ports.
func IsLoopback(name string) bool { return loopbackName.MatchString(name) }

// Cable returns a name that both ends of a loopback share.
func Cable(name string) string { return cableEnd.ReplaceAllString(name, "") }

// feedsBack reports whether what is sent to out arrives on in.
func feedsBack(in, out string) bool {
	if !IsLoopback(in) || Cable(in) != Cable(out) {
		return false
	}
	twoEnded := Cable(in) != in
	return (in == out) != twoEnded
}
