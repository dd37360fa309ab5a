package directory

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/cluster/internal/trunk"
)

func TestOneOfManyClaimsWins(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		bed.claim("reused", 99).Release()
		for _, name := range []string{"new", "reused"} {
			var claims sync.WaitGroup
			var won atomic.Int32
			for id := range trunk.ID(8) {
				claims.Go(func() {
					if _, err := bed.try(name, id+1); err == nil {
						won.Add(1)
					} else {
						assert.ErrorIs(bed, err, ErrTaken)
					}
				})
			}
			claims.Wait()
			assert.EqualValues(bed, 1, won.Load(), name)
		}
	})
}

func TestALeaseEndsBeforeItsKey(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		lease := bed.claim("room", 1)
		time.Sleep(3 * DefaultLease)
		require.True(bed, lease.Held())
		bed.store.cut.Store(true)
		<-lease.Context().Done()
		assert.ErrorIs(bed, context.Cause(lease.Context()), ErrLeaseLost)
		bed.store.cut.Store(false)
		_, err := bed.try("room", 2)
		assert.ErrorIs(bed, err, ErrTaken)

		time.Sleep(DefaultLease - bed.dir.Tenure() + time.Second)
		assert.Greater(bed, bed.claim("room", 2).Number, lease.Number)
		lease.Release()
		room, err := bed.dir.Find(bed.Context(), "room")
		require.NoError(bed, err)
		assert.EqualValues(bed, 2, room.Server)
	})
}

func TestALeaseEndsWhileItsMachineIsSuspended(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		var slept atomic.Int64 // which the wall clock alone counts
		bed.dir.wall = func() time.Time { return time.Now().Add(time.Duration(slept.Load())) }
		lease := bed.claim("room", 1)
		slept.Store(int64(bed.dir.Tenure() - 1))
		require.True(bed, lease.Held())
		slept.Add(1)
		require.False(bed, lease.Held())
		assert.ErrorIs(bed, context.Cause(lease.Context()), ErrLeaseLost)
		slept.Store(0)
		assert.False(bed, lease.Held(), "setting the clock back revives nothing")

		dozing := bed.open()
		dozing.wall = func() time.Time { return time.Now().Add(time.Duration(slept.Add(int64(DefaultLease)))) }
		_, err := dozing.Claim(bed.Context(), func() Room { return Room{Name: "claimed across a suspend"} })
		assert.ErrorIs(bed, err, ErrUnavailable)
	})
}

func TestALeaseOutlastsTheSlowestElection(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		lease := bed.claim("room", 1)
		time.Sleep(bed.dir.Renewal() - time.Millisecond)
		bed.store.cut.Store(true)
		time.Sleep(9 * time.Second)
		bed.store.lostAnswers.Store(1)
		bed.store.cut.Store(false)
		time.Sleep(DefaultLease)
		assert.True(bed, lease.Held())
	})
}

func TestALeaseEndsWithItsKey(t *testing.T) {
	inTestbed(t, func(bed *testbed) {
		deleted, taken := bed.claim("deleted", 1), bed.claim("taken", 1)
		require.NoError(bed, bed.store.Delete(bed.Context(), roomKey("deleted")))
		bed.put(Room{Name: "taken", Server: 2})
		time.Sleep(bed.dir.Renewal() + time.Millisecond)
		assert.ErrorIs(bed, context.Cause(deleted.Context()), ErrLeaseLost)
		assert.ErrorIs(bed, context.Cause(taken.Context()), ErrLeaseLost)
	})
}

func TestLostAnswersAndALaggingReplica(t *testing.T) {
	for name, test := range map[string]func(*testbed){
		"claim": func(bed *testbed) {
			bed.store.lostAnswers.Store(2)
			assert.True(bed, bed.claim("room", 1).Held())
		},
		"renewal": func(bed *testbed) {
			lease := bed.claim("room", 1)
			bed.store.lostAnswers.Store(2)
			time.Sleep(2 * DefaultLease)
			assert.True(bed, lease.Held())
		},
		"release after a renewal": func(bed *testbed) {
			lease := bed.claim("room", 1)
			bed.store.lostAnswers.Store(1)
			lease.Write()
			lease.Release()
			bed.claim("room", 2)
		},
		"claim after a release": func(bed *testbed) {
			bed.claim("room", 1).Release()
			bed.claim("room", 2)
		},
		"claim after a release that failed": func(bed *testbed) {
			old := bed.claim("room", 1)
			bed.store.cut.Store(true)
			old.Release()
			bed.store.cut.Store(false)
			assert.Greater(bed, bed.claim("room", 1).Number, old.Number)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inTestbed(t, func(bed *testbed) {
				bed.lag()
				test(bed)
			})
		})
	}
}
