package rtmidi

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"continuo/ports"
	"continuo/ports/internal/patchbay"
)

// RtMidi ends a name with numbers that change as devices come and go.
var (
	alsaAddress  = regexp.MustCompile(`^(.*) ((\d+):\d+)$`)
	windowsIndex = regexp.MustCompile(` \d+$`)
)

// peersNamed turns RtMidi's list into peers with lasting names, in the same
// order. Only on Linux does it tell devices from other programs; elsewhere a
// port counts as a device unless it is named like a loopback or after us.
func peersNamed(goos, ownName string, names []string) []ports.Peer {
	const firstProgram = 128 // ALSA numbers devices below this
	peers := make([]ports.Peer, len(names))
	for i, name := range names {
		peer := ports.Peer{Name: name, Hardware: true}
		if parts := alsaAddress.FindStringSubmatch(name); goos == "linux" && parts != nil {
			client, _ := strconv.Atoi(parts[3])
			peer = ports.Peer{Name: parts[1], Address: parts[2], Hardware: client < firstProgram}
		} else if goos == "windows" {
			peer.Name = windowsIndex.ReplaceAllString(name, "")
		}
		peer.Hardware = peer.Hardware && !isLoopback(peer.Name, ownName)
		peers[i] = peer
	}
	return patchbay.NumberTwins(peers)
}

func isLoopback(name, ownName string) bool {
	return patchbay.IsLoopback(name) || strings.EqualFold(name, ownName+" In") || strings.EqualFold(name, ownName+" Out")
}

// withLoopbacks names a loopback port for each side that o leaves virtual, for
// Windows, where a program cannot make ports. It prefers "<Name> In" and
// "<Name> Out", and never uses one cable for both directions.
func withLoopbacks(o ports.Options, inputs, outputs []ports.Peer) (ports.Options, error) {
	peers, own := [2][]ports.Peer{inputs, outputs}, [2]string{o.Name + " In", o.Name + " Out"}
	var names [2]string
	for side, asked := range [2]string{o.In, o.Out} {
		if asked != "" {
			peer, err := patchbay.Choose(patchbay.Side(side), asked, peers[side])
			if err != nil {
				return o, err
			}
			names[side] = peer.Name
		}
	}
	if names[0] == names[1] && isLoopback(names[0], o.Name) && patchbay.Cable(names[0]) == names[0] {
		return o, fmt.Errorf("%q cannot carry both directions: use one loopback port for each", names[0])
	}
	for _, suits := range []func(side patchbay.Side, name string) bool{
		func(side patchbay.Side, name string) bool { return strings.EqualFold(name, own[side]) },
		func(_ patchbay.Side, name string) bool { return patchbay.IsLoopback(name) },
	} {
		for _, side := range patchbay.Sides {
			found := slices.IndexFunc(peers[side], func(p ports.Peer) bool {
				return suits(side, p.Name) && patchbay.Cable(p.Name) != patchbay.Cable(names[1-side])
			})
			if names[side] == "" && found >= 0 {
				names[side] = peers[side][found].Name
			}
		}
	}
	if slices.Contains(names[:], "") {
		return o, fmt.Errorf("virtual MIDI ports are %w on Windows: make two loopback ports named %q and %q with loopMIDI, or choose ports with --in and --out",
			ports.ErrUnavailable, own[patchbay.In], own[patchbay.Out])
	}
	o.In, o.Out = names[patchbay.In], names[patchbay.Out]
	return o, nil
}
