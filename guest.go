package facet

import (
	"fmt"
	"math"
	"time"

	"github.com/facet/facet/client"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/transport"
)

// guest is the side of a Net that has the local player. Its link leads to the Net's own host, or
// to a server elsewhere.
type guest struct {
	net    *Net
	client *client.Client
	inside *access.Client
	remote *remote // nil unless the role is Client
	roamed bool    // it has been one

	link   link.Link
	links  uint64 // that it has had
	me     Member
	known  bool     // the game has had a full state as this player
	roster []Member // by ascending ID
	session
	writer writer
	calls  calls
	rates  []pace.Bucket // by route; like the server's, they outlast a link

	clock clock
	ticks uint64

	// Method values, made once.
	step, between func()
	sendTimeline  func([]byte)
}

// session is what lasts as long as one link.
type session struct {
	welcomed  bool
	ready     bool   // it has had a full state
	resyncing bool   // it has asked for another
	held      []byte // the records that wait for that
	records   envelope.Records
	asOf      uint64 // the server's last collect that the stream has told of

	newest               uint64 // datagram
	newestAt, reportedAt time.Time
	reported             uint64
	clearAt              time.Time // the last message was sent with nothing waiting
	upstream             []byte    // records for this tick's datagram
}

func (g *guest) init(n *Net, c *client.Client) {
	g.net, g.client, g.inside = n, c, access.Of[*access.Client](c)
	g.step, g.between = g.tick, g.handleRecords
	g.sendTimeline = func(body []byte) {
		g.upstream = envelope.AppendRecord(g.upstream, envelope.Timeline, body)
		g.flushUpstream()
	}
}

// attach starts a link.
func (g *guest) attach(conn transport.Conn) {
	if g.remote == nil {
		g.link = g.net.newLink(conn, math.MaxInt, true)
	} else {
		g.link = g.net.newLink(conn, g.net.cfg.MaxState, false)
	}
	g.links++
	g.session = session{}
	g.link.Condition(g.net.conditions)
}

// detach ends the link. With forget the player is over too, and View is emptied.
func (g *guest) detach(forget bool) {
	why := &Error{Reason: LinkLost}
	if forget {
		why.Reason = Left
	}
	g.net.closeLink(&g.link, why)
	g.session = session{}
	g.writer.restart()
	if t := g.net.game.Timeline; t != nil {
		t.Restart()
	}
	g.calls.fail(ErrNoLink)
	if forget {
		g.client.Reset()
		g.pruneRoster(nil)
		g.me, g.rates = Member{}, nil
	}
}

func (g *guest) abandon() {
	g.remote.cancelDial()
	g.remote = nil
	g.net.closeLink(&g.link, &Error{Reason: Left})
}

// advance runs the local player's ticks that are due, and sends what they produced.
func (g *guest) advance(dt time.Duration) {
	n := g.net
	if !g.link.Open() {
		return
	}
	if t := n.game.Timeline; t != nil && g.ready {
		t.Advance(dt, g.step, g.sendTimeline)
	} else if g.ready {
		for range g.clock.steps(dt, n.game.Rates.Step(), n.cfg.MaxCatchUp) {
			g.tick()
		}
	}
	if g.welcomed {
		g.flushUpstream()
		g.link.Pump(n.now)
		g.link.Beat(n.now)
	}
}

func (g *guest) tick() {
	rates := g.net.game.Rates
	fire(&g.net.events.clientTick, rates.Step())
	g.ticks++
	if rates.Due(g.ticks, rates.Send) && g.link.Waiting() == 0 { // behind a queue, only the last write need go
		_ = g.writer.flush() // the next one tries again
	}
}

// sendStream sends a reliable packet to the server, at the pace that the server allows.
func (g *guest) sendStream(packet []byte) error {
	if waiting := g.link.Waiting(); waiting > 0 && waiting+len(packet) > g.net.cfg.MaxWaiting {
		return fmt.Errorf("%w: %d bytes are waiting for the server", transport.ErrBacklog, waiting)
	}
	return g.link.Send(g.net.now, packet)
}

// rateClock is the time by which messages' rates refill. It stands still while messages wait for
// the link, since they will arrive together and the server would drop those over their burst.
func (g *guest) rateClock() time.Time {
	if g.link.Waiting() == 0 {
		g.clearAt = time.Now()
	}
	return g.clearAt
}

// flushUpstream sends acknowledgements, the report and input in one datagram, since packets are
// what a server pays for.
func (g *guest) flushUpstream() {
	n := g.net
	for ack := range g.client.CollectUpstream() {
		g.upstream = envelope.AppendRecord(g.upstream, envelope.Ack, ack)
	}
	if g.newest != g.reported && n.now.Sub(g.reportedAt) >= pace.ReportEvery {
		var room [32]byte
		report := envelope.AppendNumbers(room[:0], g.newest, uint64(n.now.Sub(g.newestAt).Milliseconds()), g.link.Received())
		g.upstream, g.reported, g.reportedAt = envelope.AppendRecord(g.upstream, envelope.Report, report), g.newest, n.now
	}
	if len(g.upstream) > 0 {
		n.scratch = append(append(n.scratch[:0], envelope.PacketKind), g.upstream...)
		_ = g.link.SendDatagram(n.now, n.scratch) // it may be lost
		g.upstream = g.upstream[:0]
	}
}

// Link returns the round trip, loss and totals of the local player's link, or zeros if it has none.
func (n *Net) Link() transport.Stats { return n.guest.link.Stats() }
