package facet

import (
	"cmp"
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

// Member is a player as other players know it.
type Member struct {
	ID filter.Player
	// Name is untrusted text, and not unique.
	Name string
}

// Me returns the local player, whose ID is 0 while there is none.
func (n *Net) Me() Member { return n.guest.me }

// Roster returns the players that the local one knows of, itself included, in the order they
// joined. Under Config.HideRoster that is only itself.
func (n *Net) Roster() []Member { return slices.Clone(n.guest.roster) }

func appendMember(dst []byte, kind envelope.Kind, p *Player) []byte {
	var room [envelope.MaxName + 8]byte
	body := envelope.AppendNumbers(room[:0], uint64(p.id))
	if kind == envelope.Joined {
		body = append(body, p.Name()...)
	} else {
		body = append(body, byte(p.dismissed.Reason)) // its text is for that player alone
	}
	return envelope.AppendRecord(dst, kind, body)
}

// announce tells the players of a join or a leave. One that is yet to get the roster needs no news of it.
func (h *host) announce(about *Player, kind envelope.Kind) {
	if h.net.cfg.HideRoster {
		return
	}
	record := appendMember(nil, kind, about)
	for _, p := range h.players {
		if p.link.Open() && !p.flow.needsRoster {
			h.enqueue(p, record)
		}
	}
}

func (h *host) appendRoster(dst []byte, to *Player) []byte {
	for _, p := range h.players {
		if p == to || !h.net.cfg.HideRoster {
			dst = appendMember(dst, envelope.Joined, p)
		}
	}
	return dst
}

func readJoined(body []byte) Member {
	r := wire.NewReader(body)
	return Member{ID: filter.Player(r.Uint32()), Name: string(r.Rest())}
}

func readLeft(body []byte) (filter.Player, Reason) {
	r := wire.NewReader(body)
	return filter.Player(r.Uint32()), Reason(r.Byte())
}

func (g *guest) findMember(id filter.Player) (i int, known bool) {
	return slices.BinarySearchFunc(g.roster, id, func(m Member, id filter.Player) int { return cmp.Compare(m.ID, id) })
}

func (g *guest) addMember(m Member) {
	if m.ID == g.me.ID {
		g.me = m // a resumed player keeps the name that it joined with
	}
	if i, known := g.findMember(m.ID); !known {
		g.roster = slices.Insert(g.roster, i, m)
		fire(&g.net.events.memberJoin, m)
	}
}

func (g *guest) removeMember(id filter.Player, why Reason) {
	i, known := g.findMember(id)
	if !known {
		return
	}
	m := g.roster[i]
	g.roster = slices.Delete(g.roster, i, i+1)
	for fn := range g.net.events.memberLeave.All() {
		fn(m, why)
	}
}

// pruneRoster drops those who left while the link was down: a link's first records list the rest.
func (g *guest) pruneRoster(records envelope.Records) {
	listed := map[filter.Player]bool{}
	for kind, body := range records.All() {
		if kind == envelope.Joined {
			listed[readJoined(body).ID] = true
		}
	}
	for _, m := range slices.Clone(g.roster) {
		if !listed[m.ID] {
			g.removeMember(m.ID, 0)
		}
	}
}
