package facet_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/envelope"
	format "github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

func TestAMessageThatNamesTwoNewEntitiesFindsBoth(t *testing.T) {
	inLab(t, func(l *lab) {
		duel := facet.NewMessage[[2]globalid.Ref]("duel", facet.ToClients)
		l.schema = schema.Must(schema.Share(score, schema.Reliable), duel.Entry())
		srv, ann := l.serve(facet.Config{SendRate: 2}), l.join("ann")
		var scores []int32
		duel.Receive(ann.Net, func(refs [2]globalid.Ref) {
			for _, r := range refs {
				e, _ := ann.ViewEntity(r)
				scores = append(scores, get(score, ann.View(), e))
			}
		})
		first := srv.spawn(nil)
		l.run(5 * step)
		second := srv.spawn(nil)
		score.Set(srv.World(), second, 2)
		require.NoError(l, duel.Broadcast(srv.Net, [2]globalid.Ref{srv.Ref(srv.World(), first), srv.Ref(srv.World(), second)}))
		require.Zero(l, ann.View().Len())
		l.run(time.Second)
		require.Equal(l, []int32{1, 2}, scores)
	})
}

func TestAnEntityDeletedDuringAPauseStillResolves(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, survivor := busyStream(l, facet.Config{})
		victim, ann := srv.spawn(nil), l.join("ann")
		var resolved []bool
		hit.Receive(ann.Net, func(r globalid.Ref) {
			_, ok := ann.ViewEntity(r)
			resolved = append(resolved, ok)
		})
		ann.Conn.Deaf = true
		l.until(func() bool { return srv.Stats().Pauses > 0 })
		for _, e := range []ecs.Entity{victim, survivor} {
			require.NoError(l, hit.Broadcast(srv.Net, srv.Ref(srv.World(), e)))
		}
		srv.World().Delete(victim)
		l.settle()
		ann.Conn.Deaf = false
		l.settle()
		require.Equal(l, []bool{true, true}, resolved)
	})
}

func TestAHostsPlayerIsAddressedLikeAnyOther(t *testing.T) {
	inLab(t, func(l *lab) {
		host := l.offline(facet.Config{Name: "host"})
		require.NoError(l, host.Listen(l.listener("")))
		ann := l.join("ann")
		say.Handle(host.Net, func(from *facet.Player, text string) {
			require.NoError(l, say.SendTo(host.Net, filter.Except(from.ID()), from.Name()+": "+text))
		})
		require.NoError(l, errors.Join(say.Broadcast(host.Net, "all"), say.Send(host.Net, "hi"), say.Send(ann.Net, "yo")))
		l.settle()
		require.Equal(l, []string{"all", "ann: yo"}, host.said)
		require.Equal(l, []string{"all", "host: hi"}, ann.said)
	})
}

func TestAClientEnforcesAMessagesDirection(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{})
		ann := l.join("ann")
		ann.Conn.Forged = []transport.Message{{Data: packet(envelope.Message, numbers(voteNumber, 1))}}
		vote.Handle(ann.Net, func(*facet.Player, int) { l.Error("a message for the server was handled on a client") })
		l.settle()
		require.Equal(l, facet.Refusals{Direction: 1}, ann.Stats().Refused)
	})
}

func TestEachPlayerHasARateOfItsOwn(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, votes := l.serve(facet.Config{}), map[string]int{}
		vote.Handle(srv.Net, func(from *facet.Player, _ int) { votes[from.Name()]++ })
		eager, ann := l.joinRaw(srv, envelope.Token{}), l.join("ann")
		for range 10 {
			eager.send(packet(envelope.Message, numbers(voteNumber, 1)))
		}
		l.step()
		require.NoError(l, errors.Join(vote.Send(ann.Net, 1), vote.Send(ann.Net, 1)))
		l.step()
		require.Equal(l, map[string]int{"raw": 4, "ann": 2}, votes)
	})
}

func TestNoMessageOfAnEarlierConnectionReachesTheNext(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute, SendRate: 2})
		ann := l.join("ann")
		ann.Conn.Deaf = true
		require.NoError(l, say.Broadcast(srv.Net, "sent, but not read"))
		l.run(time.Second)
		require.NoError(l, say.Broadcast(srv.Net, "not yet sent"))
		ann.Disconnect()
		require.NoError(l, ann.BeginConnect(ann.Dial, facet.Join{Name: "ann"}))
		l.until(func() bool { return ann.Status() == facet.Online })
		require.NoError(l, say.Broadcast(srv.Net, "new"))
		l.run(time.Second)
		require.Equal(l, []string{"new"}, ann.said)
	})
}

// stalled holds a link's stream back until it is opened, and lets datagrams by.
type stalled struct {
	transport.Conn
	open      bool
	held      []transport.Message
	overtaken int
}

func (s *stalled) Receive(ctx context.Context) (transport.Message, error) {
	if s.open && len(s.held) > 0 {
		defer func() { s.held = s.held[1:] }()
		return s.held[0], nil
	}
	for {
		msg, err := s.Conn.Receive(ctx)
		if err != nil || s.open {
			return msg, err
		}
		if msg.Datagram {
			s.overtaken++
			return msg, nil
		}
		s.held = append(s.held, msg)
	}
}

func TestDatagramsThatOvertakeTheWelcomeDoNoHarm(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, ann, link := l.serve(facet.Config{}), l.offline(facet.Config{}), new(stalled)
		e := srv.spawn(nil)
		stop := srv.OnTick(func(time.Duration) { place.Set(srv.World(), e, point{X: float32(srv.Tick())}) })
		require.NoError(l, ann.BeginConnect(func(ctx context.Context, addr, _ string) (_ transport.Conn, err error) {
			link.Conn, err = ann.Dial(ctx, addr, "")
			return link, err
		}, facet.Join{}))
		l.until(func() bool { return link.overtaken >= 5 })
		stop()
		l.settle()
		require.Equal(l, facet.Connecting, ann.Status())
		require.Zero(l, ann.View().Len())

		link.open = true
		l.run(2 * time.Second)
		require.Equal(l, 1, ann.View().Len())
		require.Equal(l, get(place, srv.World(), e), get(place, ann.View(), ann.copyOf(srv, e)))
	})
}

func TestAcknowledgementsCountAgainstTheInboundBudget(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{InboundRate: 4 << 10})
		e, ann := srv.spawn(nil), l.join("ann")
		place.Add(srv.World(), e)
		l.settle()
		place.Set(srv.World(), e, point{1, 1})
		l.settle()
		ack := packet(envelope.Ack, format.AppendAck(nil, []format.AckRange{{Newest: 1, Bits: 1}}))
		for range 1000 {
			require.NoError(l, ann.Conn.Send(ack))
		}
		l.settle()
		require.ErrorIs(l, ann.gone, facet.Flooding)
	})
}
