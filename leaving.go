package facet

import (
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/store"
)

// Keep is the tag that passes an entity to the server when its owner leaves, instead of deleting it.
// Whoever owns it, it also outlives a leaver's entity that it depends on through a Cascade relation.
var Keep = ecs.NewTag("facet.keep")

// lose handles the end of p's link, which p may come back from.
func (h *host) lose(p *Player, why *Error) {
	if why.Reason == LinkLost && h.net.cfg.ResumeGrace > 0 && !p.local && p.dismissed == nil {
		h.suspend(p, why)
	} else {
		p.dismiss(why)
	}
}

func (h *host) suspend(p *Player, why *Error) {
	p.suspendedAt = h.net.now
	h.hangUp(p, why)
	h.srv.PausePlayer(p.id)
	h.forgetLink(p)
	fire(&h.net.events.suspend, p)
}

func (h *host) hangUp(p *Player, why *Error) {
	if p.link.conn == nil {
		return
	}
	h.chargeStay(p, why.Reason)
	to := p.redirect
	sayGoodbye(p.link.conn, envelope.Goodbye{
		Reason: uint8(why.Reason), Text: why.Text, Addr: to.Addr, Fingerprint: to.Fingerprint, Room: to.Room, Value: to.Hello,
	})
	h.net.closeLink(&p.link, why)
}

// forgetLink drops what means nothing to another link.
func (h *host) forgetLink(p *Player) {
	p.verdicts = nil
	p.waiting = dropRecords(p.waiting, envelope.Joined, envelope.Left, envelope.Request, envelope.Reply)
	if t := h.net.game.Timeline; t != nil {
		t.Forget(p.id)
	}
	p.calls.fail(ErrNoLink)
}

func dropRecords(records []byte, kinds ...envelope.Kind) (kept []byte) {
	for kind, body := range envelope.Records(records).All() {
		if !slices.Contains(kinds, kind) {
			kept = envelope.AppendRecord(kept, kind, body)
		}
	}
	return kept
}

// removeDismissed ends the players that are leaving. It runs between callbacks, so that no loop
// over the players sees one vanish.
func (h *host) removeDismissed() {
	leaving := func(p *Player) bool { return p.dismissed != nil }
	for i := slices.IndexFunc(h.players, leaving); i >= 0; i = slices.IndexFunc(h.players, leaving) {
		if h.players[i].hasLastMessages() {
			h.sendStream() // so that they follow their state
		}
		h.remove(i)
	}
}

// hasLastMessages reports whether the game is sending p away with messages that it can be given. A
// player that goes of itself gets none, since that would let any client force a collect.
func (p *Player) hasLastMessages() bool {
	why := p.dismissed.Reason
	return (why == Kicked || why == Redirected || why == Shutdown) && len(p.waiting) > 0 && p.link.conn != nil
}

func (h *host) remove(i int) {
	n, p := h.net, h.players[i]
	h.players = slices.Delete(h.players, i, i+1)
	h.hangUp(p, p.dismissed)
	h.setTokens(p, envelope.Token{}, envelope.Token{})
	h.gate.locked(func() {
		if !p.local {
			h.gate.taken--
		}
		if h.gate.accounts[p.account] == p {
			delete(h.gate.accounts, p.account)
		}
	})
	if p.local {
		h.local = nil
		n.guest.detach(true)
	}
	h.forgetLink(p)
	for fn := range n.events.leave.All() {
		fn(p, p.dismissed)
	}
	if !n.cfg.KeepOwned {
		h.deleteOwned(p)
	}
	h.srv.RemovePlayer(p.id)
	delete(h.byID, p.id)
	p.waiting = nil
	h.announce(p, envelope.Left)
}

// deleteOwned deletes a leaver's entities, and what depends on them, except those with Keep.
func (h *host) deleteOwned(p *Player) {
	w := h.net.cfg.World
	kept := func(e store.Entity) bool { return Keep.Has(w, ecs.Entity(e)) }
	for _, e := range h.srv.Owned(p.id) {
		if !Keep.Has(w, e) {
			(*store.World)(w).Delete(store.Entity(e), kept)
		}
	}
}

func (h *host) dismissLocal(why Reason) {
	if h.local != nil {
		h.local.dismiss(&Error{Reason: why})
		h.removeDismissed()
	}
}
