package server

import (
	"iter"
	"math/bits"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
)

// player is what a slot holds. A player is in one of three states:
//   - Synced: it has what its audiences were last told, and shares their chunks.
//   - Holding: it took GetFull or was held, and is compared on its own at its next collect.
//   - Neither: it gets a full state once it is ready.
type player struct {
	id      filter.Player // 0: a free slot
	ready   bool
	last    uint64 // the sequence number of its last reliable frame
	holding *holding
	owned   bitset.Sparse // entity indexes
}

// roster holds the players by slot, which is a player's number in the filter graph's sets.
type roster struct {
	players []player
	synced  []uint64 // a dense set of slots
	count   int      // of synced players
	words   int      // how many words of synced are not zero
	// waiting has the players that are ready but not synced.
	waiting bitset.Sparse
	holders int           // how many players have a holding
	toHold  bitset.Sparse // the slots to hold after the next collect
}

func (r *roster) isSynced(slot uint32) bool { return r.synced[slot>>6]>>(slot&63)&1 != 0 }

func (r *roster) setSynced(slot uint32, synced bool) {
	if r.isSynced(slot) != synced {
		was := r.synced[slot>>6]
		r.synced[slot>>6] ^= 1 << (slot & 63)
		if was == 0 {
			r.words++
		} else if r.synced[slot>>6] == 0 {
			r.words--
		}
		if synced {
			r.count++
		} else {
			r.count--
		}
	}
	r.waiting.Put(slot, !synced && r.players[slot].ready)
}

// among reports whether set has some synced players, and whether it has all of them.
func (r *roster) among(set bitset.Players) (some, all bool) {
	n := 0
	for _, w := range set.Listed {
		n += bits.OnesCount64(w.Bits & r.synced[w.Key])
		if n > 0 && !set.Open && len(set.Listed) < r.words {
			return true, false
		}
	}
	if set.Open {
		n = r.count - n
	}
	return n > 0, n == r.count
}

// add puts a new player, who is not ready, in slot.
func (r *roster) add(p filter.Player, slot uint32) {
	r.players = bitset.Extend(r.players, int(slot)+1)
	r.synced = bitset.Extend(r.synced, int(slot>>6)+1)
	r.players[slot] = player{id: p}
}

// markReady starts the updates of the player in slot. Unless it is synced, it waits to catch up.
func (r *roster) markReady(slot uint32) {
	r.players[slot].ready = true
	r.waiting.Put(slot, !r.isSynced(slot))
}

// hasState reports whether the player in slot has had a full state, and so can use datagrams.
func (r *roster) hasState(slot uint32) bool {
	return r.isSynced(slot) || r.players[slot].holding != nil
}

// withState yields the slots of the members of set that have had a full state.
func (r *roster) withState(set bitset.Players) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		try := func(slot uint32) bool { return !r.hasState(slot) || yield(slot) }
		if !set.Open {
			set.Listed.All()(try)
			return
		}
		for slot := range uint32(len(r.players)) {
			if set.Has(slot) && !try(slot) {
				return
			}
		}
	}
}
