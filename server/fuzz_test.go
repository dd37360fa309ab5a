package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/server"
)

// inFlight returns a game in which some 40 datagrams await the acknowledgement of a player who
// got two in three of them.
func inFlight(tb testing.TB) (r *inmemory.Game, a, b *inmemory.Player, es []ecs.Entity) {
	r = inmemory.Configured(tb, server.Config{MaxDatagram: 64}, ackedPosition)
	a = r.Join()
	b = r.Join()
	es = crowd(r, position, 12)
	r.Tick()
	for tick := range 14 {
		for _, e := range es {
			position.Set(r.World, e, inmemory.Vec{X: float64(tick), Y: 1})
		}
		r.Collect()
		if tick%3 != 0 {
			a.Receive(a.Datagrams...)
		}
	}
	r.World.Delete(es[0])
	return r, a, b, es[1:]
}

func FuzzAcknowledgements(f *testing.F) {
	_, a, _, _ := inFlight(f)
	for _, ack := range a.Upstream() {
		f.Add(ack)
	}
	f.Add([]byte{5, 1, 1, 0})
	f.Add([]byte{5, 2, 9, 3, 2, 0})
	f.Fuzz(func(t *testing.T, buf []byte) {
		r, a, b, es := inFlight(t)
		var err error
		require.Less(t, inmemory.Allocated(func() { err = r.ApplyUpstream(a.ID, buf) }), uint64(64<<10))
		r.Tick()
		if err != nil {
			require.ErrorIs(t, err, server.ErrBadBuffer)
			require.Equal(t, b.Bytes(), a.Bytes(), "a refused acknowledgement changed what is sent")
		}
		requireExact(t, r, b, position, es) // a player can spoil no view but its own
	})
}
