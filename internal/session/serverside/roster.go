package serverside

import "github.com/facet/facet/internal/envelope"

func appendMember(dst []byte, kind envelope.Kind, p *Player) []byte {
	var room [envelope.MaxName + 8]byte
	body := envelope.AppendNumbers(room[:0], uint64(p.ID))
	if kind == envelope.Joined {
		body = append(body, p.Applicant.Name...)
	} else {
		body = append(body, byte(p.dismissed.Reason)) // its text is for that player alone
	}
	return envelope.AppendRecord(dst, kind, body)
}

// announce tells the players of a join or a leave. One that is yet to get the roster needs no news of it.
func (s *Side) announce(about *Player, kind envelope.Kind) {
	if s.cfg.HideRoster {
		return
	}
	record := appendMember(nil, kind, about)
	for _, p := range s.players {
		if p.link.Open() && !p.flow.needsRoster {
			s.enqueue(p, record, roomForAll)
		}
	}
}

func (s *Side) appendRoster(dst []byte, to *Player) []byte {
	for _, p := range s.players {
		if p == to || !s.cfg.HideRoster {
			dst = appendMember(dst, envelope.Joined, p)
		}
	}
	return dst
}
