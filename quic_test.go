package facet_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// runInBackground runs n until stop, which returns once it has closed.
func runInBackground(t *testing.T, n *facet.Net) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- n.Run(ctx) }()
	return func() {
		cancel()
		require.NoError(t, <-done)
	}
}

func serveQUIC(t *testing.T, cfg facet.Config, others ...transport.Listener) (*facet.Net, facet.Join) {
	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	require.NoError(t, err)
	srv, err := facet.Serve(rules, cfg, append(others, ln)...)
	require.NoError(t, err)
	return srv, facet.Join{Addr: ln.Addr().String(), Fingerprint: ln.Fingerprint()}
}

func newClient(t *testing.T) *facet.Net {
	n, err := facet.New(rules, facet.Config{})
	require.NoError(t, err)
	t.Cleanup(n.Close)
	return n
}

func TestPlayingResumingAndAKickOverQUIC(t *testing.T) {
	loopback := transport.NewLoopback(transport.Limits{})
	srv, join := serveQUIC(t, facet.Config{ResumeGrace: time.Minute}, loopback)
	srv.OnJoin(func(p *facet.Player) { aim.Set(srv.World(), tank.Spawn(srv, p), point{}) })
	facet.Validate(srv, aim, func(w facet.Write[point]) (point, error) {
		place.Set(srv.World(), w.Entity, w.New)
		return w.New, nil
	})
	say.Handle(srv, func(from *facet.Player, text string) { from.Kick(text) })
	defer runInBackground(t, srv)()
	require.NoError(t, newClient(t).Connect(t.Context(), loopback.Dial, facet.Join{}))

	ann, conns := newClient(t), make(chan transport.Conn, 8)
	require.NoError(t, ann.Connect(t.Context(), func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
		conn, err := quictransport.Dialer(quictransport.Config{})(ctx, addr, fingerprint)
		conns <- conn
		return conn, err
	}, join))
	require.Len(t, ann.Roster(), 2, "players of two transports share one game")

	require.NoError(t, (<-conns).Close(0, "cut"))
	ann.OnReconnect(func(resumed bool) {
		require.True(t, resumed)
		for e := range aim.All(ann.View()) {
			aim.Set(ann.View(), e, point{3, 4})
		}
	})
	place.OnSet(ann.View(), func(e ecs.Entity, v point) {
		if v == (point{3, 4}) {
			require.True(t, ann.Client().Owns(e))
			require.NoError(t, say.Send(ann, "well played"))
		}
	})
	var why error
	ann.OnDisconnect(func(err error) {
		why = err
		ann.Close()
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, ann.Run(ctx))
	require.Equal(t, &facet.Error{Reason: facet.Kicked, Text: "well played"}, why)
}

func TestARefusalAlwaysArrivesOverQUIC(t *testing.T) {
	text := strings.Repeat("no ", 3000)
	srv, join := serveQUIC(t, facet.Config{Accept: func(context.Context, facet.Applicant) (facet.Admission, error) {
		return facet.Admission{}, facet.Refuse(text)
	}})
	defer runInBackground(t, srv)()
	ann := newClient(t)
	for range 5 {
		var refusal *facet.Error
		require.ErrorAs(t, ann.Connect(t.Context(), quictransport.Dialer(quictransport.Config{}), join), &refusal)
		require.Equal(t, &facet.Error{Reason: facet.Refused, Text: text}, refusal)
	}
}
