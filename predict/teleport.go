package predict

import (
	"math"
	"slices"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
)

// Teleport says that e has just been put somewhere else, so that the change is drawn as a jump and
// not as a swift move.
//
// For an entity of World, its viewers and recordings are told, Rewind agrees, and the writes to its
// smoothed components that players have under way are dropped. A viewer from whom any of those is hidden
// is not told; see Smoothed.Teleport. For an entity of View, as in a step that its owner predicts, it
// concerns this machine's drawing alone.
func Teleport(n *facet.Net, e ecs.Entity) {
	h := halvesOf(n)
	h.teleport(e, h.client.smoothers)
}

// Teleport is the function Teleport for a jump of this component. Every viewer that sees the whole of
// the component is told, whatever else of e is hidden from it.
func (s *Smoothed[T]) Teleport(e ecs.Entity) {
	halvesOf(s.t.net).teleport(e, []smoother{&s.smooth})
}

func (h halves) teleport(e ecs.Entity, moved []smoother) {
	n := h.client.net
	if n.IsServer() && n.World().Alive(e) && !h.client.stepping {
		h.server.teleport(e, moved)
	} else if n.View().Alive(e) {
		h.client.teleport(store.Entity(e))
	}
}

func (t *serverHalf) teleport(e ecs.Entity, moved []smoother) {
	tick := t.now()
	if !t.ticking {
		tick++ // the recorders have this tick's state already
	}
	for _, r := range t.recorders {
		r.teleport(store.Entity(e), tick)
	}
	defs := make([]*store.Def, len(moved))
	for i, s := range moved {
		defs[i] = s.def()
	}
	t.game.Server.Teleport(e, defs, func(p filter.Player) bool { return t.showsAll(p, e, moved) })
}

// showsAll reports whether p sees e and the whole of each of these components that it has.
// To any other player, word of a teleport could tell of a hidden change.
func (t *serverHalf) showsAll(p filter.Player, e ecs.Entity, components []smoother) bool {
	return t.net.Server().Sees(p, e) && !slices.ContainsFunc(components, func(s smoother) bool {
		shown, hidden := t.server.Shown(p, store.Entity(e), s.def())
		return (!shown || hidden != 0) && (*store.World)(t.net.World()).Has(store.Entity(e), store.Key{Def: s.def()})
	})
}

// teleport draws a change that this machine has made to View as a jump.
func (t *clientHalf) teleport(e store.Entity) {
	t.dropOffsets(e)
	if p := t.driven[e]; p != nil {
		p.jumped = true
	}
}

func (t *clientHalf) receiveTeleport(e store.Entity, tick uint64) {
	for _, s := range t.smoothers {
		s.teleport(e, tick)
	}
	if t.arriving != 0 {
		t.jumps[e] = min(tick, t.arriving)
	}
	p := t.driven[e]
	if p != nil && p.checked <= tick {
		p.teleport = tick
	}
	if p != nil && p.checked >= tick || p == nil && float64(tick) <= math.Ceil(t.view.time) {
		t.dropOffsets(e) // the change came first, and is being faded
	}
}

// alignWithJumps runs after a frame. A place that travels in datagrams jumps at their tick, which need
// not be the frame's. So the frame's changes to a teleported entity's pairs and plain values go there too.
func (t *clientHalf) alignWithJumps() {
	for e, tick := range t.jumps {
		if !t.jumpsByDatagram(e) {
			continue
		}
		for _, h := range t.histories {
			h.redate(e, t.arriving, t.datagramsDueFrom(tick))
		}
	}
	clear(t.jumps)
}

// jumpsByDatagram reports whether e has a smoothed value in datagrams, and none in the present frame.
func (t *clientHalf) jumpsByDatagram(e store.Entity) (found bool) {
	for _, s := range t.smoothers {
		inFrame, inDatagrams := s.arrivals(e, t.arriving)
		if inFrame {
			return false
		}
		found = found || inDatagrams
	}
	return found
}

// datagramsDueFrom returns the first tick, from this one on, at which the server sends datagrams.
func (t *clientHalf) datagramsDueFrom(tick uint64) uint64 {
	rates := t.rates()
	for due := tick; due < tick+uint64(rates.Tick); due++ {
		if rates.Due(due, rates.Datagram) {
			return due
		}
	}
	return tick
}
