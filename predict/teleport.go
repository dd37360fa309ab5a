package predict

import (
	"slices"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
)

// Teleport says, on the server, that e has just been put somewhere else. Its viewers then draw the
// change as a jump, not as a swift move, and Rewind agrees. A viewer from whom any of e's smoothed
// components is hidden is not told.
func Teleport(n *facet.Net, e ecs.Entity) {
	t := timelineOf(n)
	tick := t.now()
	if !t.ticking {
		tick++ // this tick's state may have been sent already
	}
	for _, r := range t.recorders {
		r.teleport(store.Entity(e), tick)
	}
	may := func(p filter.Player) bool { return t.shownAllSmoothed(p, e) }
	t.game.Server.TellViewers(may, envelope.AppendNumbers([]byte{teleportRecord}, uint64(n.Ref(n.World(), e)), tick))
}

// shownAllSmoothed reports whether p sees e and the whole of each smoothed component that it has.
// To any other player, word of a teleport could tell of a hidden change.
func (t *timeline) shownAllSmoothed(p filter.Player, e ecs.Entity) bool {
	return t.net.Server().Sees(p, e) && !slices.ContainsFunc(t.smoothers, func(s smoother) bool {
		shown, hidden := t.server.Shown(p, store.Entity(e), s.def())
		return (!shown || hidden != 0) && (*store.World)(t.net.World()).Has(store.Entity(e), store.Key{Def: s.def()})
	})
}

func (t *timeline) receiveTeleport(e store.Entity, tick uint64) {
	for _, s := range t.smoothers {
		s.teleport(e, tick)
	}
	switch p := t.driven[e]; {
	case p != nil && p.checked < tick:
		p.teleport = tick
	case p != nil || float64(tick) < t.view.time: // the change came first, and is being faded
		for _, s := range t.smoothers {
			s.mark(e)
			s.absorb(e, 0, 0)
		}
	}
}
