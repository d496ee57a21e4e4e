package live

import (
	"fmt"
	"time"
)

// Lateness says how long after their time notes were handed to the port, rounded up to 0.1 ms.
type Lateness struct {
	Notes               int
	P50, P99, P999, Max time.Duration
}

func (l Lateness) String() string {
	return fmt.Sprintf("p50 %v, p99 %v, p99.9 %v, worst %v, over %d notes", l.P50, l.P99, l.P999, l.Max, l.Notes)
}

const bucketWidth = 100 * time.Microsecond

// histogram keeps everything past 50 ms in its last bucket.
type histogram struct {
	buckets [502]uint32
	count   int
	worst   time.Duration
}

func (h *histogram) add(late time.Duration) {
	bucket := max(late+bucketWidth-1, 0) / bucketWidth
	h.buckets[min(int(bucket), len(h.buckets)-1)]++
	h.count, h.worst = h.count+1, max(h.worst, bucket*bucketWidth)
}

func (h *histogram) summary() Lateness {
	percentile := func(share float64) time.Duration {
		seen := 0.0
		for i, n := range h.buckets[:len(h.buckets)-1] {
			if seen += float64(n); seen >= share*float64(h.count) {
				return time.Duration(i) * bucketWidth
			}
		}
		return h.worst
	}
	return Lateness{h.count, percentile(0.5), percentile(0.99), percentile(0.999), h.worst}
}
