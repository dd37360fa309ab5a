package cluster_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

var (
	label  = ecs.NewComponent[string]("label")
	secret = ecs.NewComponent[string]("secret")
	cargo  = ecs.NewComponent[[]byte]("cargo")
	pawn   = facet.NewKind("pawn", label, secret, cargo)
	word   = facet.NewMessage[string]("word", facet.BothWays)

	rules = schema.Must(
		schema.Share(label, schema.Reliable), schema.Share(secret, schema.Reliable, schema.To(filter.Owner)),
		schema.Share(cargo, schema.Reliable), pawn.Entry(), word.Entry(),
	)
)

// lab is a cell with an embedded NATS and one gateway, on virtual time.
type lab struct {
	*testing.T
	*cluster.Cluster
	ctx     context.Context
	gateway *cluster.Gateway
	door    *transport.Loopback
	game    facet.Config // of every room
	running sync.WaitGroup

	mu      sync.Mutex
	rooms   map[string]*facet.Net
	handles map[string]*cluster.Room
	errs    []error // any that are left fail the test
}

func inLab(t *testing.T, test func(*lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		l := &lab{T: t, ctx: ctx, rooms: map[string]*facet.Net{}, handles: map[string]*cluster.Room{}}
		l.game = facet.Config{Dedicated: true, TickRate: 20, MaxPlayers: 4, ResumeGrace: 30 * time.Second}
		var err error
		l.Cluster, err = cluster.Connect(ctx, cluster.Config{OnError: func(err error) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.errs = append(l.errs, err)
		}})
		require.NoError(t, err)
		defer func() {
			stop()
			l.running.Wait()
			l.Close()
			time.Sleep(time.Minute) // for calls that are still being answered
		}()
		l.gateway, l.door = l.newGateway()
		test(l)
		require.Empty(t, l.takeErrors())
	})
}

func (l *lab) takeErrors() (errs []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	errs, l.errs = l.errs, nil
	return errs
}

func (l *lab) newGateway() (*cluster.Gateway, *transport.Loopback) {
	door := transport.NewLoopback(transport.Limits{})
	g, err := l.Gateway(door)
	require.NoError(l, err)
	return g, door
}

// open makes a room in which each player has a pawn, labelled with the room's name.
func (l *lab) open(_ context.Context, room *cluster.Room) (*facet.Net, error) {
	n, err := facet.New(rules, l.game)
	if err != nil {
		return nil, err
	}
	n.OnJoin(func(p *facet.Player) {
		e := pawn.Spawn(n, p)
		label.Set(n.World(), e, room.Name)
		secret.Set(n.World(), e, p.Name())
		p.Data = e
	})
	word.Handle(n, func(_ *facet.Player, text string) { assert.NoError(l, word.Broadcast(n, text)) })
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rooms[room.Name] = n
	l.handles[room.Name] = room
	return n, nil
}

func (l *lab) serve(cfg cluster.ServerConfig) *cluster.Server {
	if cfg.Open == nil {
		cfg.Open = l.open
	}
	s, err := l.Serve(l.ctx, cfg)
	require.NoError(l, err)
	return s
}

func (l *lab) create(name string) cluster.Listing {
	l.Helper()
	room, err := l.Create(l.ctx, name, nil)
	require.NoError(l, err)
	return room
}

// list waits for counts to reach the directory.
func (l *lab) list() []cluster.Listing {
	time.Sleep(time.Second)
	rooms, err := l.Rooms(l.ctx)
	require.NoError(l, err)
	return rooms
}

// on runs fn on n's goroutine.
func on(t require.TestingT, n *facet.Net, fn func(*facet.Net)) {
	done := make(chan struct{})
	require.NoError(t, n.Post(func() {
		defer close(done)
		fn(n)
	}))
	<-done
}

func (l *lab) inRoom(name string, fn func(*facet.Net)) {
	l.mu.Lock()
	n := l.rooms[name]
	l.mu.Unlock()
	on(l, n, fn)
}

func (l *lab) setMeta(name string, meta cluster.Meta) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.handles[name].SetMeta(meta)
}

// player is a running client.
type player struct {
	*facet.Net
	lab     *lab
	gone    chan error
	words   chan string
	resumed chan bool
}

func (l *lab) try(dial transport.Dialer, join facet.Join) (*player, error) {
	n, err := facet.New(rules, facet.Config{TickRate: 20})
	if err != nil {
		return nil, err
	}
	if err := n.Connect(l.ctx, dial, join); err != nil {
		n.Close()
		return nil, err
	}
	p := &player{Net: n, lab: l, gone: make(chan error, 1), words: make(chan string, 100), resumed: make(chan bool, 10)}
	n.OnDisconnect(func(why error) { p.gone <- why })
	n.OnReconnect(func(resumed bool) { p.resumed <- resumed })
	word.Receive(n, func(text string) { p.words <- text })
	l.running.Go(func() { assert.NoError(l, n.Run(l.ctx)) })
	return p, nil
}

func (l *lab) join(room, name string) *player {
	l.Helper()
	p, err := l.try(l.door.Dial, facet.Join{Room: room, Name: name})
	require.NoError(l, err)
	return p
}

func (l *lab) refusal(room string) error {
	_, err := l.try(l.door.Dial, facet.Join{Room: room})
	return err
}

// sees returns the values of a component in p's view, once all that was sent has arrived.
func (p *player) sees(c ecs.Component[string]) (values []string) {
	time.Sleep(time.Second)
	on(p.lab, p.Net, func(n *facet.Net) {
		for _, v := range c.All(n.View()) {
			values = append(values, v)
		}
	})
	return values
}

// next fails the test if nothing comes within a minute.
func next[T any](t require.TestingT, from <-chan T) (v T) {
	select {
	case v = <-from:
	case <-time.After(time.Minute):
		require.Fail(t, "nothing came")
	}
	return v
}
