package server

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
)

// When thousands of players meet or part, there is a group for each avatar, and each is for nearly the same
// players. A route for each group and player would be their number squared. So such groups are put side by side,
// and a player gets one route for each run of neighbouring chunks that are all for it.

// crowdSize is the fewest players whose chunks are routed in runs. For fewer, that saves less than it costs.
const crowdSize = 32

// isCrowd reports whether the chunks for these players are routed in runs.
func isCrowd(players bitset.Players) bool { return !players.Open && players.Listed.Len() >= crowdSize }

// sortCrowds moves the groups of crowds to the end, with like crowds together. It changes the groups' ids.
func (b *batch) sortCrowds() {
	if b.crowds < 2 {
		return
	}
	others := 0
	for i := range b.groups {
		if !isCrowd(b.groups[i].players) {
			b.groups[others], b.groups[i] = b.groups[i], b.groups[others]
			others++
		}
	}
	slices.SortFunc(b.groups[others:], func(x, y group) int {
		return slices.CompareFunc(x.players.Listed, y.players.Listed, compareWords)
	})
}

func compareWords(x, y bitset.Word) int {
	if x.Key != y.Key {
		return cmp.Compare(x.Key, y.Key)
	}
	return cmp.Compare(x.Bits, y.Bits)
}

// runs holds each player's latest run of narrow chunks, which has no route until it ends.
type runs struct {
	words  []runWord // by word of slots; empty while no player has a run
	starts []int     // by slot
}

// runWord says which of 64 players have a run. All of those runs reach to the same place.
type runWord struct {
	players uint64
	end     int
}

// routeInRuns adds a narrow chunk to the runs of its synced players. It visits only those whose run starts or ends.
func (o *outbox) routeInRuns(chunk span, players bitset.Sparse, synced []uint64) {
	o.runs.words = bitset.Extend(o.runs.words, len(o.special))
	o.runs.starts = bitset.Extend(o.runs.starts, len(o.parcels))
	for _, w := range players {
		set := w.Bits & synced[w.Key]
		was := o.runs.words[w.Key]
		var goingOn uint64
		if was.end == chunk.start {
			goingOn = set & was.players
		}
		if ending := was.players &^ goingOn; ending != 0 {
			o.endRuns(int(w.Key), ending, was.end)
		}
		for slot := range (bitset.Word{Key: w.Key, Bits: set &^ goingOn}).All() {
			o.runs.starts[slot] = chunk.start
		}
		o.runs.words[w.Key] = runWord{set, chunk.end}
	}
}

// endRuns gives some of one word's players the routes for their runs.
func (o *outbox) endRuns(key int, players uint64, end int) {
	o.special[key] |= players
	for ; players != 0; players &= players - 1 {
		slot := key<<6 | bits.TrailingZeros64(players)
		o.push(&o.parcels[slot].takes, span{o.runs.starts[slot], end})
	}
}

// endAllRuns gives every run its route.
func (o *outbox) endAllRuns() {
	for key, w := range o.runs.words {
		o.endRuns(key, w.players, w.end)
	}
	o.runs.words = o.runs.words[:0]
}
