package facet

import (
	"fmt"
	"slices"

	"github.com/facet/facet/internal/envelope"
)

// A player whose link is delivering may have more waiting than Config.MaxWaiting, so that a burst
// of messages does not end it. These are multiples of that setting.
const (
	mailPerSend = 4 // that the game may add between two sends
	mailAtMost  = 8
)

// keptRecords is the room for records that a mail keeps between sends.
const keptRecords = 1 << 10

// mail is the records that wait for one player's next frame. A record never changes, so all the
// players that it is for share it.
type mail struct {
	records [][]byte
	size    int // bytes
	fresh   int // bytes of the game's messages since the last send
}

func (m *mail) add(record []byte) {
	m.records = append(m.records, record)
	m.size += len(record)
}

func (m *mail) appendTo(dst []byte) []byte {
	for _, record := range m.records {
		dst = append(dst, record...)
	}
	return dst
}

func (m *mail) clear() {
	clear(m.records)
	m.records, m.size = m.records[:0], 0
	if cap(m.records) > keptRecords {
		m.records = nil
	}
}

func (m *mail) drop(kinds ...envelope.Kind) {
	m.records = slices.DeleteFunc(m.records, func(record []byte) bool {
		unwanted := slices.Contains(kinds, envelope.Kind(record[0]))
		if unwanted {
			m.size -= len(record)
		}
		return unwanted
	})
}

// hasRoom reports whether a record may join p's mail.
func (h *host) hasRoom(p *Player, record []byte) bool {
	needed := p.mail.size + len(record)
	if p.link.Open() {
		needed /= mailAtMost
	}
	return needed <= h.net.cfg.MaxWaiting
}

// enqueue keeps a record for after p's next frame. The stream cannot skip it, so a player that has
// no room for it has to go.
func (h *host) enqueue(p *Player, record []byte) {
	switch {
	case p.dismissed != nil:
	case h.hasRoom(p, record):
		p.mail.add(record)
	default:
		p.dismissForMail()
	}
}

func (p *Player) dismissForMail() {
	p.mail.clear()
	p.dismiss(&Error{TooSlow, "too many messages were waiting"})
}

// post enqueues one of the game's messages for all of the players, or else for none. One player
// that is far behind must not stop a message to the others, so it is refused only if the game has
// sent too much at once, or if nobody can take it and somebody is still connected.
func (h *host) post(to []*Player, record []byte) error {
	var taken, wouldEnd bool
	for _, p := range to {
		switch {
		case p.dismissed != nil:
		case (p.mail.fresh+len(record))/mailPerSend > h.net.cfg.MaxWaiting:
			return fmt.Errorf("%w: player %d would get over %d times Config.MaxWaiting in one send", ErrLimit, p.id, mailPerSend)
		case h.hasRoom(p, record):
			taken = true
		case p.link.Open():
			wouldEnd = true
		}
	}
	if wouldEnd && !taken {
		return fmt.Errorf("%w: %d times Config.MaxWaiting is waiting already", ErrLimit, mailAtMost)
	}
	for _, p := range to {
		p.mail.fresh += len(record)
		h.enqueue(p, record)
	}
	return nil
}
