//go:build !(cgo && (darwin || windows || (linux && rtmidi)))

package rtmidi

import (
	"fmt"
	"runtime"

	"continuo/ports"
)

// Open says why this build has no RtMidi.
func Open(ports.Options) (ports.Port, error) { return nil, absent(runtime.GOOS) }

// List says why this build has no RtMidi.
func List() (ports.Listing, error) { return ports.Listing{}, absent(runtime.GOOS) }

func absent(goos string) error {
	cure, known := map[string]string{
		"darwin":  "it was made without a C++ compiler. Run xcode-select --install, then build again with CGO_ENABLED=1",
		"windows": "it was made without a C++ compiler. Put MinGW-w64's g++ on the PATH, then build again with CGO_ENABLED=1",
		"linux":   "install g++ and libasound2-dev, then build again with -tags rtmidi",
	}[goos]
	if !known {
		cure = "it has no driver for " + goos
	}
	return fmt.Errorf("RtMidi is %w in this build: %s", ports.ErrUnavailable, cure)
}
