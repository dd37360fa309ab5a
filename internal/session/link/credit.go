package link

import (
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/internal/wire"
)

// A server limits what each player may send. A client cannot keep to that limit by its own clock,
// since a network that stalls delivers many seconds' worth at once. So the server grants it credit,
// and the client holds back the reliable messages that it has no credit for.

const (
	// RecordCost is what a packet, and each record in it, counts beyond its bytes.
	RecordCost = 32
	// BurstSeconds is how many seconds of its rate a player may send at once.
	BurstSeconds = 4
	// overdraft is room for the last message that a client starts within its credit, and then for two
	// minutes of heartbeats while it waits for more.
	overdraft = wholeSize + 8<<10
)

// Cost returns what a reliable message of one record counts against a player's credit.
func Cost(msg []byte) uint64 { return uint64(len(msg)) + 2*RecordCost }

// credit is what a client may still send. The zero credit has no limit.
type credit struct {
	spent, granted uint64
	rate           float64 // 0: no limit
	fromServer     bool
	own            pace.Bucket
}

// AwaitCredit holds back reliable messages that the server has not granted credit for. A server
// that grants none is taken to allow rate bytes a second.
func (l *Link) AwaitCredit(rate int) {
	l.credit = credit{rate: float64(rate), fromServer: l.paced}
}

func (c *credit) allows(now time.Time, cost uint64) bool {
	switch {
	case c.rate == 0:
		return true
	case c.fromServer:
		return c.spent < c.granted
	}
	const share = 7.0 / 8 // the rest is for datagrams
	limit := pace.Limit{Rate: share * c.rate, Burst: max(share*BurstSeconds*c.rate, float64(cost))}
	return c.own.Take(now, limit, float64(cost))
}

func (c *credit) raise(body []byte) error {
	r := wire.NewReader(body)
	c.granted = max(c.granted, r.Uvarint())
	return r.Finish()
}

// Grants is a server's account of one link's credit.
type Grants struct{ used, granted, told uint64 }

// Use charges a reliable message, and reports whether the client had credit for it.
func (g *Grants) Use(msg []byte) bool {
	had := g.used < g.granted+overdraft
	g.used += Cost(msg)
	return had
}

// TopUp keeps a burst's worth of credit open, a second's worth at a time, as far as the player's
// budget has it to spare. Half of the budget is left for datagrams.
func (g *Grants) TopUp(now time.Time, l *Link, budget *pace.Bucket, rate int) {
	second := uint64(rate)
	if g.granted == 0 {
		g.granted = BurstSeconds * second
	}
	spare := pace.Limit{Rate: float64(rate), Burst: BurstSeconds / 2 * float64(rate)}
	for g.granted <= g.used+(BurstSeconds-1)*second && budget.Take(now, spare, float64(rate)) {
		g.granted += second
	}
	if g.told == g.granted {
		return
	}
	packet := envelope.AppendRecord([]byte{envelope.PacketKind}, envelope.Credit, envelope.AppendNumbers(nil, g.granted))
	if l.SendNow(now, packet) == nil {
		g.told = g.granted
	}
}
