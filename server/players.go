package server

import (
	"fmt"
	"math/bits"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
)

// player is what a slot holds. A player is in one of three states. Synced: it holds what the
// audiences were last told, and shares their chunks. Holding: it took GetFull or was held, and is compared
// on its own at its next collect. Neither: it gets a full state once it is ready.
type player struct {
	id      filter.Player // 0: a free slot
	ready   bool
	last    uint64 // the sequence number of its last reliable frame
	holding *holding
	link    *link
	owned   bitset.Sparse // entity indexes
}

// roster holds the players by slot.
type roster struct {
	players []player
	synced  []uint64 // a dense set of slots
	count   int      // of synced players
	words   int      // of synced, that are not zero
	// waiting has the players that are ready but not synced.
	waiting bitset.Sparse
	joining []uint32 // a copy of waiting to loop over
	holders int
	toHold  bitset.Sparse // at the next collect
}

func (r *roster) isSynced(slot uint32) bool { return r.synced[slot>>6]>>(slot&63)&1 != 0 }

func (r *roster) setSynced(slot uint32, synced bool) {
	if r.isSynced(slot) != synced {
		was := r.synced[slot>>6]
		if r.synced[slot>>6] ^= 1 << (slot & 63); was == 0 {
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

// slot returns p's slot, or why there is none.
func (s *Server) slot(p filter.Player) (uint32, error) {
	slot, ok := s.graph.Slot(graph.Player(p))
	switch {
	case s.closed:
		return 0, ErrClosed
	case !ok:
		return 0, fmt.Errorf("%w %d", filter.ErrUnknownPlayer, p)
	}
	return slot, nil
}

// restart forgets what the player in slot holds, and drops it from a loop that is under way.
func (s *Server) restart(slot uint32) {
	p := &s.roster.players[slot]
	s.roster.setSynced(slot, false)
	s.roster.toHold.Put(slot, false)
	s.dropHolding(p)
	s.outbox.cancel(slot)
	s.pager.resetLink(p.link)
}

// AddPlayer registers a player, who gets nothing until MarkPlayerReady or GetFull.
func (s *Server) AddPlayer() filter.Player {
	p, slot := s.graph.AddPlayer()
	r := &s.roster
	r.players = bitset.Extend(r.players, int(slot)+1)
	r.synced = bitset.Extend(r.synced, int(slot>>6)+1)
	r.players[slot] = player{id: filter.Player(p), link: &link{slot: slot}}
	return filter.Player(p)
}

// RemovePlayer forgets p and drops its aliases. What it owned passes to the server.
func (s *Server) RemovePlayer(p filter.Player) {
	slot, err := s.slot(p)
	if err != nil {
		return
	}
	s.PausePlayer(p)
	owned := s.roster.players[slot].owned
	s.roster.players[slot].owned = nil
	for row := range owned.All() {
		s.handOver(row, 0)
	}
	s.roster.players[slot] = player{}
	s.graph.RemovePlayer(graph.Player(p))
}

// MarkPlayerReady starts p's updates. Unless p took GetFull, the first one is a full state.
func (s *Server) MarkPlayerReady(p filter.Player) error {
	slot, err := s.slot(p)
	if err == nil {
		s.roster.players[slot].ready = true
		s.roster.setSynced(slot, s.roster.isSynced(slot))
	}
	return err
}

// PausePlayer makes p not ready, and assumes that it has missed anything: after MarkPlayerReady
// it resumes with a full state. Call it when a buffer could not be sent.
func (s *Server) PausePlayer(p filter.Player) {
	if slot, err := s.slot(p); err == nil {
		s.roster.players[slot].ready = false
		s.restart(slot)
	}
}

// IsPlayerReady reports whether p gets updates.
func (s *Server) IsPlayerReady(p filter.Player) bool {
	slot, err := s.slot(p)
	return err == nil && s.roster.players[slot].ready
}

// AddPlayerAlias makes filter.Alias(alias) mean p, and takes the alias from any earlier holder.
// An alias is any comparable value, such as the player's avatar or account.
func (s *Server) AddPlayerAlias(p filter.Player, alias any) error {
	if s.closed {
		return ErrClosed
	}
	return s.filters().AddPlayerAlias(p, alias)
}

// RemovePlayerAlias makes filter.Alias(alias) nobody.
func (s *Server) RemovePlayerAlias(alias any) { s.filters().RemovePlayerAlias(alias) }
