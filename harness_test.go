package facet_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/dev/netlab"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

type point struct{ X, Y float32 }

type sheet struct {
	Title  string
	Body   string
	Rank   int32
	Secret int32
}

var (
	score   = ecs.NewComponent[int32]("score")
	place   = ecs.NewComponent[point]("place")
	blob    = ecs.NewComponent[[]byte]("blob")
	private = ecs.NewComponent[int32]("private")
	aim     = ecs.NewComponent[point]("aim")
	page    = ecs.NewComponent[sheet]("page")
	loose   = ecs.NewComponent[int32]("loose")

	say    = facet.NewMessage[string]("say", facet.BothWays)
	hit    = facet.NewMessage[globalid.Ref]("hit", facet.BothWays)
	notice = facet.NewMessage[string]("notice", facet.ToClients)
	emote  = facet.NewMessage[string]("emote", facet.BothWays, facet.Unreliable())
	vote   = facet.NewMessage[int]("vote", facet.ToServer, facet.Rate(1, 2))
	ask    = facet.NewRequest[string, string]("ask", facet.BothWays, facet.ReplyTimeout(2*time.Second))
	tank   = facet.NewKind("tank", score, place, loose)

	rules = schema.Must(
		schema.Share(score, schema.Reliable), schema.Share(place, schema.Acked), schema.Share(blob, schema.Reliable),
		schema.Share(private, schema.Reliable, schema.To(filter.Owner), schema.ViewerWritable),
		schema.Share(aim, schema.Acked, schema.OwnerWritable), schema.Share(loose),
		schema.Share(page, schema.Reliable,
			schema.Field("Title", schema.ViewerWritable), schema.Field("Body", schema.ViewerWritable),
			schema.Field("Secret", schema.ViewerWritable, schema.To(filter.Owner))),
		say.Entry(), hit.Entry(), notice.Entry(), emote.Entry(), vote.Entry(), ask.Entry(), tank.Entry(),
	)
)

const step = time.Second / 60

// lab is a netlab.Lab whose Nets share one schema, and all step together at 60 Hz.
type lab struct {
	*netlab.Lab
	schema *schema.Schema
	peers  []*peer
	raws   []*raw
}

// peer is a Net with a record of its events.
type peer struct {
	*netlab.Node
	lab   *lab
	log   []string
	said  []string // the texts of say that it was sent
	heard []string // those that its server side got
	gone  error    // from OnDisconnect
	errs  []error  // from OnError; any that are left fail the test
}

func inLab(t *testing.T, test func(l *lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		l := &lab{Lab: netlab.New(t), schema: rules}
		defer l.close()
		test(l)
		for _, p := range l.peers {
			require.Empty(t, p.errs)
		}
	})
}

func (l *lab) close() {
	for _, r := range l.raws {
		r.conn.Close(0, "")
	}
	l.Close()
}

func (l *lab) offline(cfg facet.Config) *peer {
	n, err := facet.New(l.schema, cfg)
	require.NoError(l, err)
	p := &peer{Node: l.Add(n, step), lab: l}
	note := func(format string, args ...any) { p.log = append(p.log, fmt.Sprintf(format, args...)) }
	n.OnJoin(func(pl *facet.Player) { note("join %s", pl.Name()) })
	n.OnLeave(func(pl *facet.Player, why *facet.Error) { note("leave %s: %v", pl.Name(), why.Reason) })
	n.OnSuspend(func(pl *facet.Player) { note("suspend %s", pl.Name()) })
	n.OnResume(func(pl *facet.Player) { note("resume %s", pl.Name()) })
	n.OnConnect(func() { note("connect") })
	n.OnLinkLost(func(error) { note("link lost") })
	n.OnReconnect(func(resumed bool) { note("reconnect %v", resumed) })
	n.OnDisconnect(func(why error) { p.gone = why })
	n.OnError(func(err error) { p.errs = append(p.errs, err) })
	if l.schema == rules {
		say.Receive(n, func(text string) { p.said = append(p.said, text) })
		say.Handle(n, func(_ *facet.Player, text string) { p.heard = append(p.heard, text) })
	}
	l.peers = append(l.peers, p)
	return p
}

func (l *lab) listener(addr string) *transport.Loopback {
	return l.NewListener(addr, transport.Limits{})
}

// serve starts a dedicated server at the empty address.
func (l *lab) serve(cfg facet.Config) *peer {
	cfg.Dedicated = true
	p := l.offline(cfg)
	require.NoError(l, p.Listen(l.listener("")))
	return p
}

// begin starts to connect a new client.
func (l *lab) begin(join facet.Join) *peer {
	p := l.offline(facet.Config{})
	require.NoError(l, p.BeginConnect(p.Dial, join))
	return p
}

// try returns a client that has connected, or has failed to.
func (l *lab) try(join facet.Join) *peer {
	l.Helper()
	p := l.begin(join)
	l.until(func() bool { return p.Status() != facet.Connecting })
	return p
}

// join returns a connected client, whose hello value is its name.
func (l *lab) join(name string) *peer {
	l.Helper()
	p := l.try(facet.Join{Name: name, Hello: []byte(name)})
	require.NoError(l, p.gone)
	return p
}

func (l *lab) step() { l.StepAll(step) }

func (l *lab) run(d time.Duration) {
	for range d / step {
		l.step()
	}
}

// settle runs for long enough that an exchange over perfect links is over.
func (l *lab) settle() { l.run(300 * time.Millisecond) }

// until runs until done, for a minute at most, and returns how long that took.
func (l *lab) until(done func() bool) time.Duration {
	l.Helper()
	return l.Until(time.Minute, l.step, done)
}

// spawn makes an entity with a score that everyone sees. owner may be nil.
func (p *peer) spawn(owner *peer) ecs.Entity {
	e := p.World().Spawn()
	score.Set(p.World(), e, 1)
	require.NoError(p.lab, p.Server().SetNetworked(e, filter.All))
	if owner != nil {
		require.NoError(p.lab, p.Server().SetOwner(e, owner.Me().ID))
	}
	return e
}

// copyOf returns p's copy of the server's entity, or 0.
func (p *peer) copyOf(srv *peer, e ecs.Entity) ecs.Entity {
	mine, _ := p.ViewEntity(srv.Ref(srv.World(), e))
	return mine
}

func (p *peer) player(of *peer) *facet.Player { return p.Player(of.Me().ID) }

func (p *peer) names() (names []string) {
	for _, m := range p.Roster() {
		names = append(names, m.Name)
	}
	return names
}

// takeError returns the one error that OnError has had.
func (p *peer) takeError() error {
	p.lab.Helper()
	require.Len(p.lab, p.errs, 1)
	defer func() { p.errs = nil }()
	return p.errs[0]
}

func get[T any](c ecs.Component[T], w *ecs.World, e ecs.Entity) T {
	v, _ := c.Get(w, e)
	return v
}

// byHello admits everyone under the account that its hello value names.
func byHello(_ context.Context, a facet.Applicant) (facet.Admission, error) {
	return facet.Admission{Account: string(a.Hello)}, nil
}
