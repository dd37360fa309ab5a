package facet

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/client"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// maxReceives bounds what one Update takes from the server, so that it ends however fast that sends.
const maxReceives = 4096

// receive handles what has come from the server, and the link's deadlines.
func (g *guest) receive() {
	n := g.net
	g.redial()
	for i := 0; i < maxReceives && g.link.Open() && len(n.loop.deferred) == 0; i++ {
		msg, ok, err := g.link.Poll(n.now)
		if err != nil {
			g.loseLink(err)
		}
		if !ok {
			break
		}
		g.receiveMessage(msg)
	}
	if g.link.Open() {
		g.link.Pump(n.now) // credit may have come
	}
	g.calls.expire(n.now)
	g.checkDeadlines()
}

func (g *guest) receiveMessage(msg transport.Message) {
	data := msg.Data
	if g.remote != nil {
		g.remote.answered = true
	}
	if !msg.Datagram {
		whole, ok := g.unwrap(data)
		if !ok {
			return
		}
		data = whole
	}
	switch {
	case len(data) > 0 && data[0] == envelope.GoodbyeKind && !msg.Datagram:
		g.receiveGoodbye(data)
	case len(data) > 0 && data[0] < byte(wire.FirstGameKind) && msg.Datagram:
		g.receiveDatagram(data)
	case len(data) > 0 && data[0] < byte(wire.FirstGameKind):
		g.receiveFrame(data, nil)
	default:
		records, err := envelope.ParsePacket(data)
		switch {
		case err == nil && msg.Datagram:
			g.receiveLoose(records)
		case err == nil:
			g.receivePacket(records)
		case !msg.Datagram:
			g.lose(&Error{Malformed, err.Error()})
		}
	}
}

// unwrap returns the message to handle, if one is whole.
func (g *guest) unwrap(data []byte) (msg []byte, whole bool) {
	msg, whole, err := g.link.Unwrap(data)
	switch {
	case errors.Is(err, link.ErrOverLimit):
		g.lose(&Error{Malformed, fmt.Sprintf("%v: raise Config.MaxState", err)})
	case err != nil:
		g.lose(&Error{Malformed, err.Error()})
	}
	return msg, whole
}

func (g *guest) receiveDatagram(data []byte) {
	if seq := wire.PeekHeader(data).Seq; seq > g.newest {
		g.newest, g.newestAt = seq, g.net.now
	}
	// Before the link's full state, View may be of another player or another run of the server.
	if g.ready {
		g.net.report(g.apply(data, g.client.ApplyUnreliable))
	}
}

// receiveLoose handles the records of a datagram.
func (g *guest) receiveLoose(records envelope.Records) {
	for kind, body := range records.All() {
		switch t := g.net.game.Timeline; {
		case !g.ready:
		case kind == envelope.Message:
			g.net.deliver(nil, kind, body, true)
		case kind == envelope.Timeline && t != nil:
			t.FromServer(body)
		}
	}
}

// apply returns an error only if nothing was applied.
func (g *guest) apply(data []byte, apply func([]byte) error) error {
	n := g.net
	g.writer.note()
	err := apply(data)
	if errors.Is(err, client.ErrBadBuffer) {
		return err
	}
	n.report(err)
	if n.host.stats.Snapshots++; g.remote != nil {
		n.game.Ticks = g.client.Tick()
	}
	if t := n.game.Timeline; t != nil {
		t.Applied(data)
	}
	if t := n.game.Tool; t != nil {
		t.Applied(data)
	}
	return nil
}

func (g *guest) receivePacket(records envelope.Records) {
	for kind, body := range records.All() { // only the first can be a welcome or a frame
		switch {
		case kind == envelope.Welcome && !g.welcomed:
			g.receiveWelcome(body, records.Abilities())
		case kind == envelope.Frame:
			g.receiveFrame(body, records)
		case !g.ready || g.resyncing:
			g.hold(records)
		default:
			g.records = records
			g.handleRecords()
		}
		return
	}
}

func (g *guest) receiveWelcome(body []byte, server envelope.Abilities) {
	n := g.net
	greeting, err := envelope.ParseGreeting(body)
	if t := n.game.Tool; t != nil && err == nil {
		var learnt any
		if learnt, err = t.Learn(greeting.Handshake); err == nil {
			g.init(n, learnt.(*client.Client))
		}
	}
	if err != nil {
		g.lose(&Error{Malformed, "the welcome: " + err.Error()})
		return
	}
	if g.welcomed = true; !greeting.Resumed || filter.Player(greeting.Player) != g.me.ID {
		g.known = false
		g.pruneRoster(nil) // their ids may be of another run
	}
	g.me = Member{ID: filter.Player(greeting.Player), Name: n.cfg.Name}
	n.game.Rates = access.Rates{Tick: int(greeting.Tick), Send: int(greeting.Send), Datagram: int(greeting.Datagram)}
	g.link.Learn(server)
	if r := g.remote; r != nil {
		g.link.AwaitCredit(n.cfg.InboundRate)
		g.me.Name, r.token, r.grace = r.join.Name, greeting.Token, time.Duration(greeting.GraceMillis)*time.Millisecond
		r.idle = cmp.Or(n.cfg.IdleTimeout, time.Duration(greeting.IdleMillis)*time.Millisecond)
		_ = n.sendRecord(&g.link, envelope.TokenAck, nil, false) // the next poll reports a failure
	}
}

// receiveFrame applies a frame, and handles the records that came with it before its deletions.
func (g *guest) receiveFrame(frame []byte, records envelope.Records) {
	if !g.welcomed {
		g.lose(&Error{Malformed, "a frame came before the welcome"})
		return
	}
	full := len(frame) > 0 && wire.Kind(frame[0]) == wire.Restart
	if g.resyncing && !full {
		g.hold(records)
		return
	}
	if len(g.held) > 0 {
		records, g.held = append(g.held, records...), nil
	}
	if !g.ready {
		g.pruneRoster(records)
	}
	for kind, body := range records.All() { // so that the frame's hooks can name a new player
		if kind == envelope.Joined {
			g.addMember(readJoined(body))
		}
	}
	if g.records = records; len(records) > 0 || full {
		g.inside.Between = g.between
	}
	asOf := g.asOf
	g.asOf = wire.PeekHeader(frame).Seq
	err := g.apply(frame, g.client.ApplyUpdates)
	if g.inside.Between = nil; err == nil {
		return
	}
	g.net.report(fmt.Errorf("facet: asking for a full state: %w", err))
	g.asOf, g.resyncing = asOf, true
	_ = g.net.sendRecord(&g.link, envelope.Resync, nil, false) // the next poll reports a failure
	g.hold(records)
}

// hold keeps records until the full state that they must follow.
func (g *guest) hold(records envelope.Records) {
	for kind, body := range records.All() {
		if kind != envelope.Frame {
			g.held = envelope.AppendRecord(g.held, kind, body)
		}
	}
	if len(g.held)/mailAtMost > g.net.cfg.MaxWaiting {
		g.lose(&Error{LinkLost, "too many messages were waiting for a full state"})
	}
}

// handleRecords runs once the state that g.records follow is in View.
func (g *guest) handleRecords() {
	records, first := g.records, !g.ready
	if g.records, g.ready, g.resyncing = nil, true, false; first {
		g.arrive()
	}
	for kind, body := range records.All() {
		switch kind {
		case envelope.Joined:
			g.addMember(readJoined(body))
		case envelope.Left:
			g.removeMember(readLeft(body))
		case envelope.Message, envelope.Request:
			g.net.deliver(nil, kind, body, false)
		case envelope.Reply:
			g.calls.reply(body)
		case envelope.Collect:
			r := wire.NewReader(body)
			g.asOf = r.Uvarint()
		case envelope.Timeline:
			if t := g.net.game.Timeline; t != nil {
				t.FromServer(body)
			}
		case envelope.Verdict:
			g.writer.receiveVerdict(body)
		}
	}
}
