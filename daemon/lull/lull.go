// Package lull keeps garbage collections to the silences in the music. A
// collection stops every goroutine, and on a busy machine for as long as one
// of their threads has to wait for a core.
package lull

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// rest is the least time between collections, and look how often a silence is then looked for.
	rest, look = time.Minute, time.Second
	// room is how much memory may go to garbage, beyond the runtime's usual share, before a collection cannot wait.
	room = 32 << 20
)

// Keep decides when the whole process collects, until the context ends.
func Keep(ctx context.Context, silent func() bool) { keep(ctx, silent, rest, look) }

func keep(ctx context.Context, silent func() bool, rest, look time.Duration) {
	ceiling := debug.SetMemoryLimit(-1) // GOMEMLIMIT
	defer debug.SetMemoryLimit(ceiling)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for ctx.Err() == nil {
		// The limit follows what is in use, so that a large model does not keep the collector running.
		collected := nextCollection()
		debug.SetMemoryLimit(min(2*liveBytes()+room, ceiling))
		for wait := rest; wait > 0; {
			select {
			case <-ctx.Done():
				return
			case <-collected:
				wait = 0
			case <-time.After(wait):
				if wait = look; silent() {
					runtime.GC()
				}
			}
		}
	}
}

// nextCollection is closed when one has ended.
func nextCollection() <-chan struct{} {
	ended := make(chan struct{})
	runtime.AddCleanup(new(*int), func(c chan struct{}) { close(c) }, ended)
	return ended
}

func liveBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
