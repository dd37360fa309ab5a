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
func losingWrites(t *testing.T, test func(l *lab, lose func())) {
	for name, state := range map[string]func(*lab) fs.FS{
		"an earlier state": (*lab).snapshot,
		"an empty one":     func(*lab) fs.FS { return fstest.MapFS{} },
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.announce(1)
				earlier := state(l)
				test(l, func() { l.rewind(earlier) })
			})
		})
	}
}

func (l *lab) churn(writes int) {
	for range writes {
		l.announce(1)
	}
}

func TestLeaseNumbersRiseThoughWritesAreLost(t *testing.T) {
	for _, by := range []string{"a process that lived through it", "a new one"} {
		t.Run(by, func(t *testing.T) {
			losingWrites(t, func(l *lab, lose func()) {
				l.churn(20)
				before := l.claim("room", 1)
				before.Release()
				lose()
				if by == "a new one" {
					l.dir = l.open()
				}
				assert.Greater(l, l.claim("room", 2).Number, before.Number)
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
			losingWrites(t, func(l *lab, lose func()) {
				require.Empty(l, l.list())
				time.Sleep(8 * time.Second) // a watch looks every 10 s at whether it has heard anything
				l.churn(10)
				l.put(Room{Name: "lost", Server: 1})
				require.Equal(l, []string{"lost"}, l.list())
				lose()
				if c.elsewhere {
					l.dir.mirror.reconnects = l.dir.reconnects()
				}
				l.announce(1)
				l.put(Room{Name: "new", Server: 1})
				l.churn(c.writes - 2)
				if c.pause > 0 {
					time.Sleep(c.pause)
					l.announce(1)
				}
				assert.Equal(l, []string{"new"}, l.list())
			})
		})
	}
}

func TestAnOwnerWhoseKeyWasLostLeavesItsSuccessorAlone(t *testing.T) {
	for name, act := range map[string]func(*Lease){"renewal": (*Lease).Write, "release": (*Lease).Release} {
		t.Run(name, func(t *testing.T) {
			losingWrites(t, func(l *lab, lose func()) {
				l.churn(5)
				old := l.claim("room", 1)
				revision := old.current
				lose()
				l.announce(1)
				for last := (write{}); last.revision < revision; { // until the old owner's write would fit
					l.put(Room{Name: "room", Server: 2})
					last, _ = l.dir.latest(l.Context(), "room")
				}
				act(old)
				assert.False(l, old.Held())
				room, err := l.dir.Confirm(l.Context(), "room")
				require.NoError(l, err)
				assert.EqualValues(l, 2, room.Server)
			})
		})
	}
}

func TestALeaseOutlastsARestartThatKeepsItsKey(t *testing.T) {
	inLab(t, func(l *lab) {
		lease := l.claim("room", 1)
		earlier := l.snapshot()
		lease.Write()
		l.rewind(earlier)
		time.Sleep(2 * DefaultLease)
		assert.NoError(l, context.Cause(lease.Context()))
	})
}

func TestALostBucketIsMadeAgainAsItWas(t *testing.T) {
	withNATS(t, func(l *lab) {
		_, err := Open(l.Context(), l.nc, bucket, time.Minute, 0)
		require.NoError(l, err)
		l.dir = l.open()
		l.rewind(fstest.MapFS{})
		l.announce(1)
		assert.Equal(l, time.Minute, l.open().Lease())
	})
}

func TestNothingIsClaimedInABucketMadeAgainWithAnotherLease(t *testing.T) {
	inLab(t, func(l *lab) {
		l.rewind(fstest.MapFS{})
		_, err := Open(l.Context(), l.nc, bucket, 2*time.Second, 0)
		require.NoError(l, err)
		_, err = l.try("room", 1)
		assert.ErrorContains(l, err, "made anew with a lease of 2s")
	})
}
