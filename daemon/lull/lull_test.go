package lull

import (
	"context"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"continuo/ports/rig"
)

var kept [][]byte

func collections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumGC
}

func allocate(megabytes int) {
	for range megabytes {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func TestCollectionsWaitForASilenceUnlessMemoryRunsShort(t *testing.T) {
	var silent atomic.Bool
	var looks atomic.Int32
	var keeping sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	keeping.Go(func() {
		keep(ctx, func() bool { looks.Add(1); return silent.Load() }, time.Millisecond, time.Millisecond)
	})
	rig.Eventually(t, "a look", func() bool { return looks.Load() > 0 })

	before := collections()
	if allocate(12); collections() != before {
		t.Error("it collected during the music")
	}
	silent.Store(true)
	rig.Eventually(t, "a collection in the silence", func() bool { return collections() > before })
	silent.Store(false)

	rig.Eventually(t, "the limit to follow what is in use", func() bool {
		if len(kept) < 200 {
			allocate(8)
		}
		return debug.SetMemoryLimit(-1) > 200<<20
	})
	kept = nil
	stop()
	if keeping.Wait(); debug.SetMemoryLimit(-1) != math.MaxInt64 || debug.SetGCPercent(100) < 0 {
		t.Error("the runtime's own settings did not come back")
	}
}
