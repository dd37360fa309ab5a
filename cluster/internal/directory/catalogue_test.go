package directory

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/cluster/internal/trunk"
)

func TestTheIndexesAgreeWithALookThroughEveryRoom(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), newCatalogue()
	pools, names := []string{"", "a", "a-1"}, []string{"", "1", "-1", "a", "a-", "a-0", "a-01", "a-+2", "a--3", "a-99999999999999999999"}
	for n := range 8 {
		names = append(names, PoolName("a", n+1), PoolName("a-1", n+1))
	}
	for step := range int64(2000) {
		switch name := names[random.IntN(len(names))]; random.IntN(10) {
		case 0:
			c.prune(time.Unix(step-60, 0))
		case 1, 2:
			c.remove(name)
		default:
			c.put(name, stamped[Room]{Room{
				Name: name, Pool: pools[random.IntN(3)], Server: trunk.ID(random.IntN(3)),
				Players: random.IntN(3), Seats: random.IntN(2), Capacity: 2, Lease: random.Uint64N(4),
			}, time.Unix(step, 0)})
		}
		loads, vacant := map[trunk.ID]Load{}, map[string][]string{}
		for name, s := range c.entries {
			r, load := s.entry, loads[s.entry.Server]
			loads[r.Server] = Load{Rooms: load.Rooms + 1, Players: load.Players + r.Players + r.Seats}
			if r.Lease == 0 || r.Players+r.Seats < r.Capacity {
				vacant[r.Pool] = append(vacant[r.Pool], name)
			}
		}
		require.Equal(t, loads, c.loads)
		for _, pool := range pools[1:] {
			require.ElementsMatch(t, vacant[pool], slices.Collect(maps.Keys(c.vacant[pool])))
			least := 1 + random.IntN(4)
			free := least
			for c.entries[PoolName(pool, free)].entry.Name != "" {
				free++
			}
			require.Equal(t, free, c.freeNumber(pool, least))
		}
	}
	c.prune(time.Unix(2000, 0))
	require.Equal(t, newCatalogue(), c)
}
