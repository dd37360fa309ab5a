package facet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// furnished returns a server with a player, and an entity of that player's with one of everything.
func furnished(l *lab) (srv, ann *peer, e ecs.Entity) {
	srv = l.serve(facet.Config{ResumeGrace: time.Second, SendRate: 60, DatagramRate: 60})
	ask.Handle(srv.Net, func(_ *facet.Player, question string, reply func(string, error)) { reply(question, nil) })
	ann = l.join("ann")
	e = srv.spawn(ann)
	aim.Set(srv.World(), e, point{1, 1})
	private.Set(srv.World(), e, 1)
	page.Set(srv.World(), e, sheet{Rank: 1, Secret: 1})
	l.run(2 * step)
	return srv, ann, e
}

func seedPackets(f *testing.F) {
	for kind := envelope.Welcome; kind <= envelope.Report; kind++ {
		f.Add(packet(kind, nil), packet(kind, numbers(1, 1, 1)), uint8(kind))
	}
	f.Add(packet(envelope.Message, []byte{sayNumber, 0xa1, 'x'}), packet(envelope.Request, []byte{askNumber, 1, 0xa1, 'x'}), uint8(0))
	f.Add((&envelope.Goodbye{Reason: uint8(facet.Redirected), Addr: "nowhere"}).Append(nil), []byte{}, uint8(0))
	n, err := facet.New(rules, facet.Config{})
	require.NoError(f, err)
	defer n.Close()
	e := uint64(n.World().Spawn())
	for _, c := range []ecs.ID{aim, page, private} {
		number, err := n.Server().EncodeComponent(c)
		require.NoError(f, err)
		f.Add(packet(envelope.Write, append(numbers(1, 99, e, uint64(number), 3), 2, 0xa1, 'a', 2, 0xa1, 'b')), []byte{}, uint8(0))
		f.Add(packet(envelope.Collect, numbers(99)), packet(envelope.Verdict, numbers(1, e, uint64(number), 0, 0, 0, 0, 0)), uint8(0))
	}
}

// deliver sends two messages, each as a datagram if its bit is set.
func deliver(conn transport.Conn, first, second []byte, datagrams uint8) {
	for i, msg := range [][]byte{first, second} {
		if datagrams>>i&1 != 0 {
			_ = conn.SendDatagram(msg) // the fuzzer may have made it too large
		} else {
			_ = conn.Send(msg)
		}
	}
}

func FuzzPacketsIntoAServer(f *testing.F) {
	seedPackets(f)
	f.Fuzz(func(t *testing.T, first, second []byte, datagrams uint8) {
		inLab(t, func(l *lab) {
			srv, ann, e := furnished(l)
			deliver(l.joinRaw(srv, envelope.Token{}).conn, first, second, datagrams)
			l.run(3 * step)
			w := srv.World()
			leaf := get(page, w, e)
			require.Equal(l, []int32{1, 1, 1, 1}, []int32{get(score, w, e), get(private, w, e), leaf.Rank, leaf.Secret})
			require.Equal(l, point{1, 1}, get(aim, w, e))
			require.Equal(l, leaf, get(page, ann.View(), ann.copyOf(srv, e)))
			require.Equal(l, facet.Online, ann.Status())
		})
	})
}

func FuzzPacketsIntoAClient(f *testing.F) {
	seedPackets(f)
	var frames [][]byte // real ones, to start from
	game, err := facet.New(rules, facet.Config{})
	require.NoError(f, err)
	tank.Spawn(game, nil)
	require.NoError(f, game.Server().MarkPlayerReady(game.Server().AddPlayer()))
	for range 2 {
		for _, frame := range game.Server().CollectUpdates() {
			frames = append(frames, append([]byte(nil), frame...))
		}
		tank.Spawn(game, nil)
	}
	game.Close()
	f.Add(frames[0], frames[1], uint8(0))
	f.Add(packet(envelope.Frame, frames[0]), envelope.AppendRecord(packet(envelope.Frame, frames[1]), envelope.Joined, numbers(9)), uint8(0))

	f.Fuzz(func(t *testing.T, first, second []byte, datagrams uint8) {
		inLab(t, func(l *lab) {
			srv, ann, e := furnished(l)
			ann.setAim(srv, e, point{2, 2})
			require.NoError(l, ask.Send(ann.Net, "", func(string, error) {}))
			ann.Conn.Forged = []transport.Message{{Data: first, Datagram: datagrams&1 != 0}, {Data: second, Datagram: datagrams&2 != 0}}
			l.run(4 * step)
			ann.errs = nil

			// Whatever it was told, it can go back to a game of its own.
			ann.Disconnect()
			tank.Spawn(ann.Net, nil)
			l.run(4 * step)
			require.Equal(l, 1, ann.View().Len())
			require.Len(l, ann.Roster(), 1)
		})
	})
}
