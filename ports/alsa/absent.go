//go:build !linux

package alsa

import (
	"fmt"

	"continuo/ports"
)

var errAbsent = fmt.Errorf("ALSA is %w: it is part of Linux", ports.ErrUnavailable)

// Open says that there is no ALSA here.
func Open(ports.Options) (ports.Port, error) { return nil, errAbsent }

// List says that there is no ALSA here.
func List() (ports.Listing, error) { return ports.Listing{}, errAbsent }
