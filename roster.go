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
	// Reason is set only as OnRoster tells of a leave, and says why. It is 0 if the local player had
	// no link at the time.
	Reason Reason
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
		if p.link.conn != nil && !p.flow.needsRoster {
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

func readMember(kind envelope.Kind, body []byte) Member {
	r := wire.NewReader(body)
	id := filter.Player(r.Uint32())
	if kind == envelope.Left {
		return Member{ID: id, Reason: Reason(r.Byte())}
	}
	return Member{ID: id, Name: string(r.Rest())}
}

// note puts m in the roster or takes it out, and reports whether that is news.
func (g *guest) note(m Member, joined bool) (Member, bool) {
	i, known := slices.BinarySearchFunc(g.roster, m, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
	switch {
	case joined == known:
		return m, false
	case joined:
		g.roster = slices.Insert(g.roster, i, m)
	default:
		m.Name = g.roster[i].Name
		g.roster = slices.Delete(g.roster, i, i+1)
	}
	return m, true
}

func (g *guest) updateRoster(m Member, joined bool) {
	if joined && m.ID == g.me.ID {
		g.me = m // a resumed player keeps the name that it joined with
	}
	if m, news := g.note(m, joined); news {
		for fn := range g.net.events.roster.All() {
			fn(m, joined)
		}
	}
}

// pruneRoster drops those who left while the link was down: a link's first records list the rest.
func (g *guest) pruneRoster(records envelope.Records) {
	listed := map[filter.Player]bool{}
	for kind, body := range records.All() {
		if kind == envelope.Joined {
			listed[readMember(kind, body).ID] = true
		}
	}
	for _, m := range slices.Clone(g.roster) {
		if !listed[m.ID] {
			g.updateRoster(m, false)
		}
	}
}
