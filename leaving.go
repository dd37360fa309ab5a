package facet

import (
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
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
	p.graceEnds = h.net.now.Add(h.net.cfg.ResumeGrace)
	h.hangUp(p, why)
	h.srv.PausePlayer(p.id)
	h.forgetLink(p)
	fire(&h.net.events.suspend, p)
}

func (h *host) hangUp(p *Player, why *Error) {
	if !p.link.Open() {
		return
	}
	h.chargeStay(p, why.Reason)
	if why.Reason == Shutdown {
		p.link.Drain(h.net.now)
	}
	_ = p.link.SendNow(h.net.now, p.goodbye(why).Append(nil)) // the close has the reason too
	h.net.closeLink(&p.link, why)
}

// forgetLink drops what means nothing to another link.
func (h *host) forgetLink(p *Player) {
	p.verdicts = nil
	p.mail.drop(envelope.Joined, envelope.Left, envelope.Request, envelope.Reply)
	if t := h.net.game.Timeline; t != nil {
		t.Forget(p.id)
	}
	p.calls.fail(ErrNoLink)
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
	return (why == Kicked || why == Redirected || why == Shutdown) && p.mail.size > 0 && p.link.Open()
}

func (h *host) remove(i int) {
	n, p := h.net, h.players[i]
	h.players = slices.Delete(h.players, i, i+1)
	h.sendAway(p)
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
	p.mail = mail{}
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
