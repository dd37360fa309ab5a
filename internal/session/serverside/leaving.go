package serverside

import (
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
)

// Keep is facet.Keep.
var Keep = ecs.NewTag("facet.keep")

// lose handles the end of p's link, which p may come back from.
func (s *Side) lose(p *Player, why *session.Error) {
	if why.Reason == session.LinkLost && s.cfg.ResumeGrace > 0 && !p.local && p.dismissed == nil {
		s.suspend(p, why)
	} else {
		p.dismiss(why)
	}
}

func (s *Side) suspend(p *Player, why *session.Error) {
	p.graceEnds = s.loop.Now.Add(s.cfg.ResumeGrace)
	s.hangUp(p, why)
	s.srv.PausePlayer(p.ID)
	s.forgetLink(p)
	s.game.Suspended(p)
}

// hangUp says goodbye on p's link, if it has one, and closes it.
func (s *Side) hangUp(p *Player, why *session.Error) {
	if !p.link.Open() {
		return
	}
	s.chargeStay(p, why.Reason)
	if why.Reason == session.Shutdown {
		p.link.Drain(s.loop.Now)
	}
	_ = p.link.SendNow(s.loop.Now, p.goodbye(why).Append(nil)) // the close has the reason too
	s.loop.CloseLink(&p.link, why)
}

// forgetLink drops what means nothing to another link.
func (s *Side) forgetLink(p *Player) {
	p.verdicts = nil
	p.mail.drop(envelope.Joined, envelope.Left, envelope.Request, envelope.Reply)
	if t := s.extensions.timeline; t != nil {
		t.Forget(p.ID)
	}
	p.calls.Fail()
}

// removeDismissed ends the players that are leaving. It runs between callbacks, so that no loop
// over the players sees one vanish.
func (s *Side) removeDismissed() {
	for {
		i := slices.IndexFunc(s.players, (*Player).IsLeaving)
		if i < 0 {
			return
		}
		if s.players[i].hasLastMessages() {
			s.sendStream() // so that they follow their state
		}
		s.remove(i)
	}
}

// hasLastMessages reports whether the game is sending p away with messages that it can be given. A
// player that goes of itself gets none, since that would let any client force a collect.
func (p *Player) hasLastMessages() bool {
	why := p.dismissed.Reason
	sentAway := why == session.Kicked || why == session.Redirected || why == session.Shutdown
	return sentAway && p.mail.size > 0 && p.link.Open()
}

func (s *Side) remove(i int) {
	p := s.players[i]
	s.players = slices.Delete(s.players, i, i+1)
	s.sendAway(p)
	if p.local {
		s.local = nil
		s.game.HangUpLocal()
	} else {
		s.gate.Remove(p.ID)
	}
	s.forgetLink(p)
	s.game.Leaving(p, p.dismissed)
	if !s.cfg.KeepOwned {
		s.deleteOwned(p)
	}
	s.srv.RemovePlayer(p.ID)
	delete(s.byID, p.ID)
	p.mail = mail{}
	s.game.Gone(p)
	s.announce(p, envelope.Left)
}

// deleteOwned deletes a leaver's entities, and what depends on them, except those with Keep.
func (s *Side) deleteOwned(p *Player) {
	w := s.cfg.World
	kept := func(e store.Entity) bool { return Keep.Has(w, ecs.Entity(e)) }
	for _, e := range s.srv.Owned(p.ID) {
		if !Keep.Has(w, e) {
			(*store.World)(w).Delete(store.Entity(e), kept)
		}
	}
}

// DismissLocal ends the Net's own player, if there is one. A later Update makes another.
func (s *Side) DismissLocal(why session.Reason) {
	if s.local != nil {
		s.local.dismiss(session.Because(why))
		s.removeDismissed()
	}
}

// StepAside ends the Net's own player, as the Net is about to join a server elsewhere.
func (s *Side) StepAside() {
	s.DismissLocal(session.Left)
	s.localIsIdle = true
}

// SendToLocal sends the Net's own player its last state and messages, and reports whether there is one.
func (s *Side) SendToLocal() bool {
	if s.local == nil {
		return false
	}
	s.sendStream()
	return true
}
