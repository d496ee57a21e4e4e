//go:build !(linux && (amd64 || arm64))

package jack

import (
	"fmt"

	"continuo/ports"
)

var errAbsent = fmt.Errorf("JACK is %w: Continuo uses it only on Linux, on amd64 and arm64", ports.ErrUnavailable)

// Open says that this build has no JACK.
func Open(ports.Options) (ports.Port, error) { return nil, errAbsent }

// List says that this build has no JACK.
func List() (ports.Listing, error) { return ports.Listing{}, errAbsent }
