package directory

import (
	"context"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// losingWrites runs a test for each way in which JetStream can come back. The test calls lose, which
// undoes all that it has written.
func losingWrites(t *testing.T, test func(bed *testbed, lose func())) {
	for name, state := range map[string]func(*testbed) fs.FS{
		"an earlier state": (*testbed).snapshot,
		"an empty one":     func(*testbed) fs.FS { return fstest.MapFS{} },
	} {
		t.Run(name, func(t *testing.T) {
			inTestbed(t, func(bed *testbed) {
				bed.announce(1)
				earlier := state(bed)
				test(bed, func() { bed.rewind(earlier) })
			})
		})
	}
}

func (bed *testbed) churn(writes int) {
	for range writes {
		bed.announce(1)
	}
}

func TestLeaseNumbersRiseThoughWritesAreLost(t *testing.T) {
	for _, by := range []string{"a process that lived through it", "a new one"} {
		t.Run(by, func(t *testing.T) {
			losingWrites(t, func(bed *testbed, lose func()) {
				bed.churn(20)
				before := bed.claim("room", 1)
				before.Release()
				lose()
				if by == "a new one" {
					bed.dir = bed.open()
				}
				assert.Greater(bed, bed.claim("room", 2).Number, before.Number)
			})
		})
	}
}

func TestTheListingRecoversFromLostWrites(t *testing.T) {
	for name, c := range map[string]struct {
		writes    int // since the loss, which took 11
		pause     time.Duration
		elsewhere bool // the connection is to a node that has stayed up
	}{
		"short of the mirror's revision":       {writes: 2},
		"at it":                                {writes: 11},
		"beyond it":                            {writes: 40},
		"beyond it, and the watch has gone on": {writes: 40, pause: 13 * time.Second},
		"short of it, and with no reconnect to show": {writes: 2, elsewhere: true},
	} {
		t.Run(name, func(t *testing.T) {
			losingWrites(t, func(bed *testbed, lose func()) {
				require.Empty(bed, bed.list())
				time.Sleep(8 * time.Second) // a watch looks every 10 s at whether it has heard anything
				bed.churn(10)
				bed.put(Room{Name: "lost", Server: 1})
				require.Equal(bed, []string{"lost"}, bed.list())
				lose()
				if c.elsewhere {
					bed.dir.mirror.reconnects = bed.dir.reconnects()
				}
				bed.announce(1)
				bed.put(Room{Name: "new", Server: 1})
				bed.churn(c.writes - 2)
				if c.pause > 0 {
					time.Sleep(c.pause)
					bed.announce(1)
				}
				assert.Equal(bed, []string{"new"}, bed.list())
			})
		})
	}
}

func TestAnOwnerWhoseKeyWasLostLeavesItsSuccessorAlone(t *testing.T) {
	for name, act := range map[string]func(*Lease){"renewal": (*Lease).Write, "release": (*Lease).Release} {
		t.Run(name, func(t *testing.T) {
			losingWrites(t, func(bed *testbed, lose func()) {
				bed.churn(5)
				old := bed.claim("room", 1)
				revision := old.current
				lose()
				bed.announce(1)
				for last := (write{}); last.revision < revision; { // until the old owner's write would fit
					bed.put(Room{Name: "room", Server: 2})
					last, _ = bed.dir.latest(bed.Context(), "room")
				}
				act(old)
				assert.False(bed, old.Held())
				room, err := bed.dir.Confirm(bed.Context(), "room")
				require.NoError(bed, err)
				assert.EqualValues(bed, 2, room.Server)
			})
		})
	}
}

func TestALeaseOutlastsARestartThatKeepsItsKey(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		lease := bed.claim("room", 1)
		earlier := bed.snapshot()
		lease.Write()
		bed.rewind(earlier)
		time.Sleep(2 * DefaultLease)
		assert.NoError(bed, context.Cause(lease.Context()))
	})
}

func TestALostBucketIsMadeAgainAsItWas(t *testing.T) {
	withNATS(t, func(bed *testbed) {
		_, err := Open(bed.Context(), bed.nc, bucket, time.Minute, 0)
		require.NoError(bed, err)
		bed.dir = bed.open()
		bed.rewind(fstest.MapFS{})
		bed.announce(1)
		assert.Equal(bed, time.Minute, bed.open().Lease())
	})
}

func TestNothingIsClaimedInABucketMadeAgainWithAnotherLease(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		bed.rewind(fstest.MapFS{})
		_, err := Open(bed.Context(), bed.nc, bucket, 2*time.Second, 0)
		require.NoError(bed, err)
		_, err = bed.try("room", 1)
		assert.ErrorContains(bed, err, "made anew with a lease of 2s")
	})
}
