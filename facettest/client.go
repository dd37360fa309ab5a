package facettest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/transport"
)

// Client is one player's Net. It remembers all that it has received, for the Never assertions.
type Client struct {
	*facet.Net

	game      *Game
	name      string
	ended     error
	sightings sightings

	mu         sync.Mutex // dials and conditioners have goroutines of their own
	conditions transport.Conditions
	seed       uint64
	link       *transport.Conditioner
	received   [][]byte
}

func newClient(g *Game, n *facet.Net, name string) *Client {
	c := &Client{Net: n, game: g, name: name, conditions: g.Link, seed: g.Seed<<32 + uint64(len(g.clients))<<16}
	n.OnError(func(err error) { g.t.Errorf("facettest: client %q: %v", name, err) })
	n.OnDisconnect(func(why error) { c.ended = why })
	c.sightings.watch(n)
	return c
}

// dropped reports whether the client's stay ended in a way that neither it nor the rules chose.
func (c *Client) dropped() bool {
	select {
	case <-c.Done():
		return false
	default:
		faults := []error{facet.LinkLost, facet.TooSlow, facet.Flooding, facet.Malformed, facet.Internal}
		return slices.ContainsFunc(faults, func(fault error) bool { return errors.Is(c.ended, fault) })
	}
}

func (c *Client) dial(ctx context.Context, _, _ string) (transport.Conn, error) {
	conn, err := c.game.listener.Dial(ctx, "", "")
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seed++
	if c.link, err = transport.Condition(wiretap{conn, c}, c.conditions, c.seed); err != nil {
		_ = conn.Close(0, "") // the conditions are the fault to report
		return nil, err
	}
	return c.link, nil
}

// wiretap lies under the conditioner, so it also has the packets that the link goes on to lose.
type wiretap struct {
	transport.Conn
	client *Client
}

func (w wiretap) Receive(ctx context.Context) (transport.Message, error) {
	msg, err := w.Conn.Receive(ctx)
	if err == nil {
		w.client.mu.Lock()
		defer w.client.mu.Unlock()
		w.client.received = append(w.client.received, bytes.Clone(msg.Data))
	}
	return msg, err
}

// SetLink changes this client's network, in both directions. A Loss of 1 cuts it off.
func (c *Client) SetLink(conditions transport.Conditions) {
	c.game.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.link.Set(conditions); err != nil {
		c.game.t.Fatalf("facettest: %v", err)
	}
	c.conditions = conditions
}

// Player returns the server's record of this client, or nil once it has left.
func (c *Client) Player() *facet.Player { return c.game.Server.Player(c.Me().ID) }

// Copy returns the entity of this client's View that stands for e of the server's World, or 0.
func (c *Client) Copy(e ecs.Entity) ecs.Entity {
	local, _ := c.Entity(refOf(e))
	return local
}
