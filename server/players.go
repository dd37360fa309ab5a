package server

import (
	"fmt"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/graph"
)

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
	s.roster.setSynced(slot, false)
	s.roster.toHold.Put(slot, false)
	s.catchUp.dropHolding(slot)
	s.outbox.cancel(slot)
	s.datagrams.restart(slot)
}

// AddPlayer registers a player, who gets nothing until MarkPlayerReady or GetFull.
func (s *Server) AddPlayer() filter.Player {
	p, slot := s.graph.AddPlayer()
	s.roster.add(filter.Player(p), slot)
	s.datagrams.addPlayer(slot)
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
		s.entities.handOver(&s.roster, row, 0)
	}
	s.roster.players[slot] = player{}
	s.datagrams.removePlayer(slot)
	s.graph.RemovePlayer(graph.Player(p))
}

// MarkPlayerReady starts p's updates. Unless p took GetFull, the first one is a full state.
func (s *Server) MarkPlayerReady(p filter.Player) error {
	slot, err := s.slot(p)
	if err == nil {
		s.roster.markReady(slot)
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

// ApplyUpstream takes a buffer from p's CollectUpstream. One that is malformed, or acknowledges
// what was never sent, changes nothing and returns an error that wraps ErrBadBuffer. Repeats, and
// acknowledgements of what is gone, are ignored. It does not retain buf.
func (s *Server) ApplyUpstream(p filter.Player, buf []byte) error {
	slot, err := s.slot(p)
	if err != nil {
		return err
	}
	if err := s.datagrams.acknowledge(slot, buf); err != nil {
		return fmt.Errorf("player %d: %w: %w", p, ErrBadBuffer, err)
	}
	return nil
}
