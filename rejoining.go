package facet

import (
	"net/netip"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/carrier/admission"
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
		return visitor{player: p.id}
	}
	return visitor{}
}

// chargeStay runs as p's link ends.
func (h *host) chargeStay(p *Player, why Reason) {
	n := h.net
	if !p.local && why != Redirected && why != Shutdown && n.now.Sub(p.flow.began) < shortStay {
		h.rejoins.Charge(n.now, visitorOf(p.account, p.Peer().Addr, p), time.Second/time.Duration(n.cfg.RejoinRate), rejoinBurst+maxRejoinWait)
	}
}

// tooSoon reports whether an entrant, which resumes p or with nil is new, is over Config.RejoinRate.
func (h *host) tooSoon(e *entrant, p *Player) bool {
	return h.rejoins.Owed(h.net.now, visitorOf(e.admission.Account, e.applicant.Peer.Addr, p)) > rejoinBurst
}
