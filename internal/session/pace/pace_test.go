package pace_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/session/pace"
)

var start = time.Unix(1000, 0)

func TestABucketRefillsAtItsRateUpToItsBurst(t *testing.T) {
	var b pace.Bucket
	drain := func(after time.Duration) (taken int) {
		for b.Take(start.Add(after), pace.Limit{Rate: 2, Burst: 5}, 1) {
			taken++
		}
		return taken
	}
	require.Equal(t, []int{5, 2, 0, 5}, []int{drain(0), drain(time.Second), drain(0), drain(time.Hour)})
}

func TestTheStreamTakesFromTheBudgetButLeavesATenth(t *testing.T) {
	var a pace.Allowance
	whole := a.Budget(start, time.Second, 0)
	require.Equal(t, whole-1000, a.Budget(start, time.Second, 1000))
	require.Equal(t, whole/10, a.Budget(start, time.Second, 1<<30))
}

func TestUnreportedDatagramsShrinkTheBudgetToItsFloor(t *testing.T) {
	var a pace.Allowance
	var budget int
	for i := range 400 {
		now := start.Add(time.Duration(i) * 50 * time.Millisecond)
		budget = a.Budget(now, time.Second, 0)
		a.Sent(now, uint64(i+1), true)
	}
	require.Equal(t, 2<<10, budget)
}

func TestFalseReportsKeepTheBudgetWithinItsBounds(t *testing.T) {
	var a pace.Allowance
	first := a.Budget(start, time.Second, 0)
	a.Sent(start, 1, true)
	a.Report(start.Add(time.Second), pace.Report{Seq: math.MaxUint64})
	require.Equal(t, first, a.Budget(start, time.Second, 0), "that datagram was never sent")
	for i := range uint64(100) {
		now := start.Add(time.Duration(i) * time.Second)
		a.Sent(now, i+2, true)
		a.Report(now, pace.Report{Seq: i + 2, Held: time.Hour, Received: i << 56})
	}
	require.Equal(t, 64<<20, a.Budget(start, time.Second, 0))
}
