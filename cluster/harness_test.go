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

// testCell is a cell with an embedded NATS and one gateway, on virtual time.
type testCell struct {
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

func inCell(t *testing.T, test func(*testCell)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		cell := &testCell{T: t, ctx: ctx, rooms: map[string]*facet.Net{}, handles: map[string]*cluster.Room{}}
		cell.game = facet.Config{Dedicated: true, TickRate: 20, MaxPlayers: 4, ResumeGrace: 30 * time.Second}
		var err error
		cell.Cluster, err = cluster.Connect(ctx, cluster.Config{OnError: func(err error) {
			cell.mu.Lock()
			defer cell.mu.Unlock()
			cell.errs = append(cell.errs, err)
		}})
		require.NoError(t, err)
		defer func() {
			stop()
			cell.running.Wait()
			cell.Close()
			time.Sleep(time.Minute) // for calls that are still being answered
		}()
		cell.gateway, cell.door = cell.newGateway()
		test(cell)
		require.Empty(t, cell.takeErrors())
	})
}

func (cell *testCell) takeErrors() (errs []error) {
	cell.mu.Lock()
	defer cell.mu.Unlock()
	errs, cell.errs = cell.errs, nil
	return errs
}

func (cell *testCell) newGateway() (*cluster.Gateway, *transport.Loopback) {
	door := transport.NewLoopback(transport.Limits{})
	g, err := cell.Gateway(door)
	require.NoError(cell, err)
	return g, door
}

// open makes a room in which each player has a pawn, labelled with the room's name.
func (cell *testCell) open(_ context.Context, room *cluster.Room) (*facet.Net, error) {
	n, err := facet.New(rules, cell.game)
	if err != nil {
		return nil, err
	}
	n.OnJoin(func(p *facet.Player) {
		e := pawn.Spawn(n, p)
		label.Set(n.World(), e, room.Name)
		secret.Set(n.World(), e, p.Name())
		p.Data = e
	})
	word.Handle(n, func(_ *facet.Player, text string) { assert.NoError(cell, word.Broadcast(n, text)) })
	cell.mu.Lock()
	defer cell.mu.Unlock()
	cell.rooms[room.Name] = n
	cell.handles[room.Name] = room
	return n, nil
}

func (cell *testCell) serve(cfg cluster.ServerConfig) *cluster.Server {
	if cfg.Open == nil {
		cfg.Open = cell.open
	}
	s, err := cell.Serve(cell.ctx, cfg)
	require.NoError(cell, err)
	return s
}

func (cell *testCell) create(name string) cluster.Listing {
	cell.Helper()
	room, err := cell.Create(cell.ctx, name, nil)
	require.NoError(cell, err)
	return room
}

// list waits for counts to reach the directory.
func (cell *testCell) list() []cluster.Listing {
	time.Sleep(time.Second)
	rooms, err := cell.Rooms(cell.ctx)
	require.NoError(cell, err)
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

func (cell *testCell) inRoom(name string, fn func(*facet.Net)) {
	cell.mu.Lock()
	n := cell.rooms[name]
	cell.mu.Unlock()
	on(cell, n, fn)
}

func (cell *testCell) setMeta(name string, meta cluster.Meta) error {
	cell.mu.Lock()
	defer cell.mu.Unlock()
	return cell.handles[name].SetMeta(meta)
}

// player is a running client.
type player struct {
	*facet.Net
	cell    *testCell
	gone    chan error
	words   chan string
	resumed chan bool
}

func (cell *testCell) try(dial transport.Dialer, join facet.Join) (*player, error) {
	n, err := facet.New(rules, facet.Config{TickRate: 20})
	if err != nil {
		return nil, err
	}
	if err := n.Connect(cell.ctx, dial, join); err != nil {
		n.Close()
		return nil, err
	}
	p := &player{Net: n, cell: cell, gone: make(chan error, 1), words: make(chan string, 100), resumed: make(chan bool, 10)}
	n.OnDisconnect(func(why error) { p.gone <- why })
	n.OnReconnect(func(resumed bool) { p.resumed <- resumed })
	word.Receive(n, func(text string) { p.words <- text })
	cell.running.Go(func() { assert.NoError(cell, n.Run(cell.ctx)) })
	return p, nil
}

func (cell *testCell) join(room, name string) *player {
	cell.Helper()
	p, err := cell.try(cell.door.Dial, facet.Join{Room: room, Name: name})
	require.NoError(cell, err)
	return p
}

func (cell *testCell) refusal(room string) error {
	_, err := cell.try(cell.door.Dial, facet.Join{Room: room})
	return err
}

// sees returns the values of a component in p's view, once all that was sent has arrived.
func (p *player) sees(c ecs.Component[string]) (values []string) {
	time.Sleep(time.Second)
	on(p.cell, p.Net, func(n *facet.Net) {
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
