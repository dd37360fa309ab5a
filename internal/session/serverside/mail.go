package serverside

import (
	"fmt"
	"slices"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
)

// A player that has a link may have more waiting than Config.MaxWaiting, so that a burst of messages
// does not end it. These are multiples of that setting.
const (
	roomInOneSend = session.MailFactor / 2 // for what the game adds between two sends
	roomForGame   = session.MailFactor
	roomForAll    = session.MailFactor + 1 // with Facet's own records, which cannot be refused
)

const (
	// largeRecord is the size from which a record is taken for part of a burst.
	largeRecord = 16 << 10
	// keptRecords is the room for records that a mail keeps between sends.
	keptRecords = 1 << 10
)

// mail is the records that wait for one player's next frame. A record never changes, so all the
// players that it is for share it.
type mail struct {
	records [][]byte
	size    int // bytes
	small   int // bytes in records below largeRecord
	fresh   int // bytes of the game's messages since the last send
}

func (m *mail) add(record []byte) {
	m.records = append(m.records, record)
	m.size += len(record)
	if len(record) < largeRecord {
		m.small += len(record)
	}
}

func (m *mail) appendTo(dst []byte) []byte {
	for _, record := range m.records {
		dst = append(dst, record...)
	}
	return dst
}

func (m *mail) clear() {
	clear(m.records)
	*m = mail{records: m.records[:0], fresh: m.fresh}
	if cap(m.records) > keptRecords {
		m.records = nil
	}
}

func (m *mail) drop(kinds ...envelope.Kind) {
	records := m.records
	*m = mail{fresh: m.fresh}
	for _, record := range records {
		if !slices.Contains(kinds, envelope.Kind(record[0])) {
			m.add(record)
		}
	}
}

// hasRoom reports whether a record may join p's mail, where a player with a link has room times
// Config.MaxWaiting.
func (s *Side) hasRoom(p *Player, record []byte, room int) bool {
	needed := p.mail.size + len(record)
	if p.link.Open() {
		needed /= room
	}
	return needed <= s.cfg.MaxWaiting
}

// enqueue keeps a record for after p's next frame. The stream cannot skip it, so a player that has
// no room for it has to go.
func (s *Side) enqueue(p *Player, record []byte, room int) {
	switch {
	case p.dismissed != nil:
	case s.hasRoom(p, record, room):
		p.mail.add(record)
	default:
		p.dismissForMail()
	}
}

func (p *Player) dismissForMail() {
	p.mail.clear()
	p.dismiss(session.TooSlow.With("too many messages were waiting"))
}

// post enqueues one of the game's messages for all of the players, or else for none. One player
// that is far behind must not stop a message to the others, so it is refused only if the game has
// sent too much at once, or if nobody can take it and somebody is still connected.
func (s *Side) post(to []*Player, record []byte) error {
	var taken, wouldEnd bool
	for _, p := range to {
		switch {
		case p.dismissed != nil:
		case (p.mail.fresh+len(record))/roomInOneSend > s.cfg.MaxWaiting:
			return fmt.Errorf("%w: player %d would get over %d times Config.MaxWaiting in one send", session.ErrLimit, p.ID, roomInOneSend)
		case s.hasRoom(p, record, roomForGame):
			taken = true
		case p.link.Open():
			wouldEnd = true
		}
	}
	if wouldEnd && !taken {
		return fmt.Errorf("%w: %d times Config.MaxWaiting is waiting already", session.ErrLimit, roomForGame)
	}
	for _, p := range to {
		p.mail.fresh += len(record)
		s.enqueue(p, record, roomForGame)
	}
	return nil
}
