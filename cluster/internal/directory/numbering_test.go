package directory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/cluster/internal/trunk"
)

// Virtual time stands still throughout.
func TestLeaseNumbersRiseThoughTheClockStands(t *testing.T) {
	inLab(t, func(l *lab) {
		var last uint64
		for id := range trunk.ID(3) {
			l.dir = l.open()
			lease, other := l.claim("room", id), l.claim("other", id)
			assert.Greater(l, lease.Number, last)
			assert.NotEqual(l, lease.Number, other.Number, "a server tells its rooms apart by them")
			last = lease.Number
			lease.Release()
			other.Release()
		}
		assert.Less(l, last, uint64(1<<53), "a float64 holds it")
	})
}

func TestLeasesAreRevisionsWhileAServerWithNoClockIsInTheCell(t *testing.T) {
	inLab(t, func(l *lab) {
		const old = trunk.ID(9)
		reopen := func() uint64 {
			lease := l.claim("room", 1)
			lease.Release()
			return lease.Number
		}
		l.announce(1)
		before, err := l.store.Put(l.Context(), serverPrefix+old.String(), []byte(`{"id":9,"maxRooms":10000}`))
		require.NoError(l, err)
		assert.Equal(l, before+1, reopen())
		assert.Equal(l, before+3, reopen())
		require.NoError(l, l.dir.Sync(l.Context()))
		assert.Contains(l, l.dir.Servers(), Load{Server: Server{old, 10_000}})

		l.dir.Withdraw(old)
		assert.Greater(l, reopen(), uint64(1<<40))
	})
}
