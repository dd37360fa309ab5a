package server

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/wire"
)

// syncedRoster has players whose ids are their slots plus 1.
func syncedRoster(players uint32) *roster {
	r := &roster{}
	for slot := range players {
		r.add(filter.Player(slot+1), slot)
		r.players[slot].last = 1
		r.setSynced(slot, true)
	}
	return r
}

// routeSets groups the sets as a collect does, and routes a chunk of one byte for each: its index in sets.
func routeSets(o *outbox, r *roster, sets []bitset.Players) {
	cm := comparer{roster: r}
	cm.batch.reset()
	for i, players := range sets {
		if id := cm.newGroup(players, gained); id != 0 {
			cm.batch.groups[id].first = bucketID(i)
		}
	}
	cm.batch.sortCrowds()
	o.reset(len(r.players), wire.Header{Kind: wire.Update, Seq: 2, After: 1})
	for _, g := range cm.batch.groups[1:] {
		o.narrow = append(o.narrow, byte(g.first))
		o.route(span{len(o.narrow) - 1, len(o.narrow)}, g.players, r.synced)
	}
	o.seal()
}

func TestEachMemberOfACrowdGetsExactlyItsChunks(t *testing.T) {
	const players = 300
	rng := rand.New(rand.NewPCG(1, 2))
	var o outbox
	for range 50 {
		r := syncedRoster(players)
		for range 10 {
			r.setSynced(rng.Uint32N(players-1), false)
		}
		sets := make([]bitset.Players, 1+rng.IntN(60))
		want := map[filter.Player][]byte{}
		for i := range sets {
			first := 50 * rng.Uint32N(3)
			end := players - 1 - 70*rng.Uint32N(3) // the last player is in no set, so no chunk is wide
			share := []float64{0.02, 0.5, 0.99, 1}[rng.IntN(4)]
			for slot := first; slot < end; slot++ {
				member := rng.Float64() < share
				sets[i].Listed.Put(slot, member)
				if member && r.isSynced(slot) {
					want[r.players[slot].id] = append(want[r.players[slot].id], byte(i))
				}
			}
		}
		routeSets(&o, r, sets)
		got := map[filter.Player][]byte{}
		o.fanOut(r, func(p filter.Player, frame []byte) bool {
			got[p] = slices.Sorted(slices.Values(frame[len(o.stamp.Append(nil)) : len(frame)-1]))
			return true
		})
		require.Equal(t, want, got)
	}
}

func TestCrowdsThatGatherTakeAFewRoutesForEachPlayer(t *testing.T) {
	const players, crowds = 240, 2
	sets := make([]bitset.Players, players)
	for avatar := range uint32(players) { // each is new to the rest of its crowd
		for slot := avatar % crowds; slot < players; slot += crowds {
			sets[avatar].Listed.Put(slot, slot != avatar)
		}
	}
	var o outbox
	routeSets(&o, syncedRoster(players), sets)
	assert.Less(t, len(o.routes), 4*players)
}
