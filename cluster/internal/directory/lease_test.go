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
	inLab(t, func(l *lab) {
		l.claim("reused", 99).Release()
		for _, name := range []string{"new", "reused"} {
			var claims sync.WaitGroup
			var won atomic.Int32
			for id := range trunk.ID(8) {
				claims.Go(func() {
					if _, err := l.try(name, id+1); err == nil {
						won.Add(1)
					} else {
						assert.ErrorIs(l, err, ErrTaken)
					}
				})
			}
			claims.Wait()
			assert.EqualValues(l, 1, won.Load(), name)
		}
	})
}

func TestALeaseEndsBeforeItsKey(t *testing.T) {
	inLab(t, func(l *lab) {
		lease := l.claim("room", 1)
		time.Sleep(3 * DefaultLease)
		require.True(l, lease.Held())
		l.store.cut.Store(true)
		<-lease.Context().Done()
		assert.ErrorIs(l, context.Cause(lease.Context()), ErrLeaseLost)
		l.store.cut.Store(false)
		_, err := l.try("room", 2)
		assert.ErrorIs(l, err, ErrTaken)

		time.Sleep(DefaultLease - l.dir.Tenure() + time.Second)
		assert.Greater(l, l.claim("room", 2).Number, lease.Number)
		lease.Release()
		room, err := l.dir.Find(l.Context(), "room")
		require.NoError(l, err)
		assert.EqualValues(l, 2, room.Server)
	})
}

func TestALeaseEndsWhileItsMachineIsSuspended(t *testing.T) {
	inLab(t, func(l *lab) {
		var slept atomic.Int64 // which the wall clock alone counts
		l.dir.wall = func() time.Time { return time.Now().Add(time.Duration(slept.Load())) }
		lease := l.claim("room", 1)
		slept.Store(int64(l.dir.Tenure() - 1))
		require.True(l, lease.Held())
		slept.Add(1)
		require.False(l, lease.Held())
		assert.ErrorIs(l, context.Cause(lease.Context()), ErrLeaseLost)
		slept.Store(0)
		assert.False(l, lease.Held(), "setting the clock back revives nothing")

		dozing := l.open()
		dozing.wall = func() time.Time { return time.Now().Add(time.Duration(slept.Add(int64(DefaultLease)))) }
		_, err := dozing.Claim(l.Context(), func() Room { return Room{Name: "claimed across a suspend"} })
		assert.ErrorIs(l, err, ErrUnavailable)
	})
}

func TestALeaseOutlastsTheSlowestElection(t *testing.T) {
	inLab(t, func(l *lab) {
		lease := l.claim("room", 1)
		time.Sleep(l.dir.Renewal() - time.Millisecond)
		l.store.cut.Store(true)
		time.Sleep(9 * time.Second)
		l.store.lostAnswers.Store(1)
		l.store.cut.Store(false)
		time.Sleep(DefaultLease)
		assert.True(l, lease.Held())
	})
}

func TestALeaseEndsWithItsKey(t *testing.T) {
	inLab(t, func(l *lab) {
		deleted, taken := l.claim("deleted", 1), l.claim("taken", 1)
		require.NoError(l, l.store.Delete(l.Context(), roomKey("deleted")))
		l.put(Room{Name: "taken", Server: 2})
		time.Sleep(l.dir.Renewal() + time.Millisecond)
		assert.ErrorIs(l, context.Cause(deleted.Context()), ErrLeaseLost)
		assert.ErrorIs(l, context.Cause(taken.Context()), ErrLeaseLost)
	})
}

func TestLostAnswersAndALaggingReplica(t *testing.T) {
	for name, test := range map[string]func(*lab){
		"claim": func(l *lab) {
			l.store.lostAnswers.Store(2)
			assert.True(l, l.claim("room", 1).Held())
		},
		"renewal": func(l *lab) {
			lease := l.claim("room", 1)
			l.store.lostAnswers.Store(2)
			time.Sleep(2 * DefaultLease)
			assert.True(l, lease.Held())
		},
		"release after a renewal": func(l *lab) {
			lease := l.claim("room", 1)
			l.store.lostAnswers.Store(1)
			lease.Write()
			lease.Release()
			l.claim("room", 2)
		},
		"claim after a release": func(l *lab) {
			l.claim("room", 1).Release()
			l.claim("room", 2)
		},
		"claim after a release that failed": func(l *lab) {
			old := l.claim("room", 1)
			l.store.cut.Store(true)
			old.Release()
			l.store.cut.Store(false)
			assert.Greater(l, l.claim("room", 1).Number, old.Number)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.lag()
				test(l)
			})
		})
	}
}
