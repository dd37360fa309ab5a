package serverside

import (
	"net/netip"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/carrier/admission"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/gate"
	"github.com/facet/facet/internal/session/pace"
)

// Each link costs the server a full state. A link that lasts has paid for it, so only those that
// end early are charged to their visitor. A crowd that joins from one address is then not held up.
const (
	shortStay     = 10 * time.Second
	rejoinBurst   = 8 * time.Second // of Config.RejoinRate
	maxRejoinWait = time.Minute
)

// visitor is the best name that a server has for whoever is behind a link: an account, or else a
// site, or else a player that it resumes. The zero visitor is unknown.
type visitor struct {
	account string
	site    netip.Addr
	player  filter.Player
}

// visitorOf takes the player that the link is for, or nil for a newcomer.
func visitorOf(account, addr string, p *Player) visitor {
	switch site := admission.Site(addr, true); { // loopback has none: a proxy on this machine stands for everybody
	case account != "":
		return visitor{account: account}
	case site.IsValid():
		return visitor{site: site}
	case p != nil:
		return visitor{player: p.ID}
	}
	return visitor{}
}

// rejoins is what each visitor owes for its short stays.
type rejoins struct{ debts pace.Debts[visitor] }

// tooSoon reports whether an entrant, which resumes p or with nil is new, is over Config.RejoinRate.
func (r *rejoins) tooSoon(now time.Time, e *gate.Entrant, p *Player) bool {
	return r.debts.Owed(now, visitorOf(e.Admission.Account, e.Applicant.Peer.Addr, p)) > rejoinBurst
}

// chargeStay runs as p's link ends.
func (s *Side) chargeStay(p *Player, why session.Reason) {
	if p.local || why == session.Redirected || why == session.Shutdown || s.loop.Now.Sub(p.flow.began) >= shortStay {
		return
	}
	who := visitorOf(p.Admission.Account, p.Applicant.Peer.Addr, p)
	s.rejoins.debts.Charge(s.loop.Now, who, time.Second/time.Duration(s.cfg.RejoinRate), rejoinBurst+maxRejoinWait)
}
