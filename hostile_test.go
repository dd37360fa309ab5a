package facet_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/envelope"
)

// The numbers of the messages on the wire: their order by kind and name.
const (
	emoteNumber = iota
	hitNumber
	noticeNumber
	sayNumber
	voteNumber
	askNumber
)

// writeOf returns a Write of the units in mask, as of a collect that is later than any.
func writeOf(srv *peer, e ecs.Entity, c ecs.ID, mask uint64, data ...byte) []byte {
	number, err := srv.Server().EncodeComponent(c)
	require.NoError(srv.lab, err)
	return packet(envelope.Write, append(numbers(1, 1<<40, uint64(e), uint64(number), mask), data...))
}

func TestABadHelloIsRefusedCountedAndReachesNoCallback(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute, Accept: func(context.Context, facet.Applicant) (facet.Admission, error) {
			panic("it reached Accept")
		}})
		with := func(change func(*envelope.Hello)) []byte {
			hello := helloFor(srv)
			change(&hello)
			return hello.Append(nil)
		}
		good := with(func(*envelope.Hello) {})
		bad := [][]byte{
			nil, []byte("GET / HTTP/1.1\r\n"), good[:len(good)-1], good[:8],
			with(func(h *envelope.Hello) { h.Name = strings.Repeat("n", 129) }),
			with(func(h *envelope.Hello) { h.Name = "\xff" }),
			with(func(h *envelope.Hello) { h.Value = make([]byte, 16<<10+1) }),
			with(func(h *envelope.Hello) { h.Handshake = []byte("garbage") }),
			with(func(h *envelope.Hello) { h.Handshake = make([]byte, 900<<10) }),
		}
		for i, first := range bad {
			require.Equal(l, facet.Malformed, l.greet(first).reason(), i)
		}
		require.Equal(l, facet.BadToken, l.joinRaw(srv, envelope.Token{1}).reason())

		datagram, slow := l.dialRaw(), l.dialRaw()
		require.NoError(l, datagram.conn.SendDatagram(good[:100]))
		require.InDelta(l, 5, l.until(func() bool { return slow.reason() == facet.Malformed }).Seconds(), 0.1)
		require.Equal(l, facet.Malformed, datagram.reason())
		require.Equal(l, facet.Refusals{Joins: 12, Malformed: 11, Tokens: 1}, srv.Stats().Refused)
		require.Empty(l, srv.log)
	})
}

func TestSilentConnectionsAreLimitedAndDisturbNoPlayer(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		for i := range 1024 {
			l.dialRaw()
			if i%256 == 255 {
				l.step()
			}
		}
		require.ErrorIs(l, l.try(facet.Join{}).gone, facet.Busy)
		require.NoError(l, say.Send(ann.Net, "still here"))
		l.step()
		require.Len(l, srv.heard, 1)
		l.run(5 * time.Second)
		l.join("bob")
	})
}

func TestGarbageEndsAStreamAndIsDroppedAsADatagram(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		e := srv.spawn(nil)
		for i, garbage := range [][]byte{
			{}, {0xff}, {envelope.PacketKind, 99, 0}, {envelope.PacketKind, byte(envelope.Message), 9},
			packet(envelope.Welcome, nil), packet(envelope.Frame, nil), packet(envelope.Verdict, nil),
			packet(envelope.Message, numbers(99)), packet(envelope.Message, numbers(askNumber)),
			packet(envelope.Request, numbers(sayNumber, 0)), packet(envelope.Request, numbers(askNumber, 0)),
			packet(envelope.Reply, nil), packet(envelope.Ack, []byte{1, 2, 3}), packet(envelope.Report, nil),
			packet(envelope.Report, numbers(1, 1, 1, 1)), packet(envelope.TokenAck, []byte{1}), packet(envelope.Resync, []byte{1}),
			packet(envelope.Write, numbers(1, 1, 1, 9999, 1)), writeOf(srv, e, aim, 1, 1), writeOf(srv, e, aim, 0), writeOf(srv, e, aim, 4),
		} {
			r := l.joinRaw(srv, envelope.Token{})
			require.NoError(l, r.conn.SendDatagram(garbage))
			l.step()
			require.Zero(l, r.reason(), i)
			r.send(garbage)
			l.step()
			require.Equal(l, facet.Malformed, r.reason(), i)
			require.EqualValues(l, 2*(i+1), srv.Stats().Refused.Malformed, i)
		}
		require.Empty(l, srv.Players())
		require.Empty(l, srv.heard)
		require.Zero(l, srv.Stats().Resyncs)
	})
}

func TestAMessageThatBreaksItsDeclarationIsDroppedAndCounted(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, votes := l.serve(facet.Config{}), 0
		vote.Handle(srv.Net, func(*facet.Player, int) { votes++ })
		r := l.joinRaw(srv, envelope.Token{})
		r.send(packet(envelope.Message, append(numbers(noticeNumber), "I am the server"...)))
		r.send(packet(envelope.Message, append(numbers(sayNumber), make([]byte, 70<<10)...)))
		r.send(packet(envelope.Message, append(numbers(hitNumber), 1)))
		for range 10 {
			r.send(packet(envelope.Message, numbers(voteNumber, 1)))
		}
		l.step()
		require.Equal(l, facet.Refusals{Direction: 1, Malformed: 2, Rate: 6}, srv.Stats().Refused)
		require.Equal(l, 4, votes)
		require.Empty(l, srv.heard)
		require.Zero(l, r.reason())
	})
}

func TestOneInboundBudgetCoversEveryKindOfFlood(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{InboundRate: 4 << 10, ResumeGrace: time.Minute})
		ann, e := l.join("ann"), srv.spawn(nil)
		for i, flood := range [][]byte{
			{envelope.PacketKind}, packet(envelope.Resync, nil), packet(envelope.Report, numbers(1, 1, 1)),
			packet(envelope.Timeline, nil), packet(envelope.Reply, numbers(1, 0)), packet(envelope.Message, numbers(noticeNumber)),
			writeOf(srv, e, aim, 1, 0, 0, 0, 0),
		} {
			r := l.joinRaw(srv, envelope.Token{})
			for range 1000 {
				r.send(flood)
			}
			require.NoError(l, say.Send(ann.Net, ""))
			l.step()
			require.Equal(l, facet.Flooding, r.reason(), i)
			require.EqualValues(l, i+1, srv.Stats().Refused.Floods)
			require.Len(l, srv.heard, i+1, "the others are served in the same tick")
		}
		require.LessOrEqual(l, srv.Stats().Resyncs, uint64(4))
	})
}

func TestAFloodOfDatagramsIsShed(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{InboundRate: 4 << 10})
		r := l.joinRaw(srv, envelope.Token{})
		before := srv.Stats().BytesReceived
		for range 3000 {
			require.NoError(l, r.conn.SendDatagram(packet(envelope.Timeline, make([]byte, 1000))))
		}
		l.step()
		require.Less(l, srv.Stats().BytesReceived-before, uint64(20<<10))
		require.NotZero(l, srv.Stats().Refused.Floods)
		require.Zero(l, r.reason())
	})
}

func TestARefResolvesOnlyForAPlayerThatSeesIt(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann, seen, hidden, dead := l.join("ann"), srv.spawn(nil), srv.spawn(nil), srv.spawn(nil)
		require.NoError(l, srv.Server().SetNetworked(hidden, filter.Only()))
		var resolved []ecs.Entity
		hit.Handle(srv.Net, func(from *facet.Player, r globalid.Ref) {
			if e, ok := srv.Resolve(from, r); ok {
				resolved = append(resolved, e)
			}
		})
		w := srv.World()
		for _, r := range []globalid.Ref{srv.Ref(w, seen), srv.Ref(w, hidden), srv.Ref(w, dead), 0, 1<<64 - 1} {
			require.NoError(l, hit.Send(ann.Net, r))
		}
		w.Delete(dead)
		l.step()
		require.Equal(l, []ecs.Entity{seen}, resolved)
		require.EqualValues(l, 4, srv.Stats().Refused.Refs)
	})
}

func TestAForbiddenWriteChangesNothingAndRevealsNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann, w := l.join("ann"), srv.World()
		const secret = 0x53454352
		anns, hidden := srv.spawn(ann), srv.spawn(nil)
		require.NoError(l, srv.Server().SetNetworked(hidden, filter.Only()))
		aim.Set(w, anns, point{1, 1})
		private.Set(w, anns, secret)
		page.Set(w, anns, sheet{Title: "public", Secret: secret})
		page.Set(w, hidden, sheet{Title: "RCES"})
		validated := 0
		facet.Validate(srv.Net, page, func(write facet.Write[sheet]) (sheet, error) {
			validated++
			return write.New, nil
		})

		r := l.joinRaw(srv, envelope.Token{})
		writes := [][]byte{
			writeOf(srv, anns, aim, 1, 0, 0, 0, 0), writeOf(srv, anns, score, 1, 0, 0, 0, 0), writeOf(srv, anns, private, 1, 0, 0, 0, 0),
			writeOf(srv, anns, page, 4, 1, 0), writeOf(srv, hidden, page, 1, 1, 0xa0),
			writeOf(srv, 1<<64-1, page, 1, 1, 0xa0), writeOf(srv, 0, page, 1, 1, 0xa0),
		}
		for _, write := range writes {
			r.send(write)
		}
		l.settle()
		require.Equal(l, facet.Refusals{Writes: uint64(len(writes))}, srv.Stats().Refused)
		require.EqualValues(l, []int32{1, secret}, []int32{get(score, w, anns), get(private, w, anns)})
		sent := string(bytes.Join(r.read().stream, nil))
		require.Contains(l, sent, "public")
		require.NotContains(l, sent, "RCES") // the secret, little-endian
		require.NotContains(l, sent, "SECR") // and as msgpack has it
		require.Zero(l, validated)

		// Those to aim, private and page were well formed: with the rights, the same bytes are kept.
		for _, e := range []ecs.Entity{anns, hidden} {
			require.NoError(l, srv.Server().SetOwner(e, filter.Player(r.greeting.Player)))
			require.NoError(l, srv.Server().SetNetworked(e, filter.All))
		}
		for _, write := range writes {
			r.send(write)
		}
		l.step()
		require.EqualValues(l, len(writes)+3, srv.Stats().Refused.Writes)
	})
}

func TestAClientCannotChooseItsReasonForLeaving(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		var got *facet.Error
		srv.OnLeave(func(_ *facet.Player, why *facet.Error) { got = why })
		l.joinRaw(srv, envelope.Token{}).conn.Close(uint32(facet.Kicked), "by the admin")
		l.step()
		require.Equal(l, &facet.Error{Reason: facet.Left}, got)
	})
}

func TestWritesOfAPlayerThatNeverReadsAreBounded(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, e := busyStream(l, facet.Config{InboundRate: 1 << 30})
		r := l.joinRaw(srv, envelope.Token{})
		l.until(func() bool { return srv.Stats().Pauses > 0 })
		record := writeOf(srv, e, aim, 1, 0, 0, 0, 0)[1:]
		for range 7 {
			r.send(append([]byte{envelope.PacketKind}, bytes.Repeat(record, 10_000)...))
			require.Len(l, srv.Players(), 1)
			l.step()
		}
		require.Equal(l, facet.TooSlow, r.reason())
	})
}
