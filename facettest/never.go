package facettest

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// sightingsOf returns every value of id that has reached the client. It ends the test for an id that could
// never arrive, since an assertion about that could not fail.
func (c *Client) sightingsOf(id ecs.ID) []sighting {
	c.game.t.Helper()
	if _, err := c.Client().EncodeComponent(id); err != nil {
		c.game.t.Fatalf("facettest: %v", err)
	}
	return c.sightings.values[store.KeyOf(id).Def]
}

// NeverSaw fails the test if e, an entity of the server's World, has ever reached this client.
// With ids it fails only if one of those components, tags or relations of e has. An entity of
// another world ends the test.
func (c *Client) NeverSaw(e ecs.Entity, ids ...ecs.ID) {
	t := c.game.t
	t.Helper()
	if e == 0 {
		t.Fatalf("facettest: NeverSaw was given entity 0, which no client can see")
	}
	c.game.requireServers("NeverSaw", e)
	if len(ids) == 0 && c.sightings.entities[refOf(e)] {
		t.Errorf("facettest: %q saw entity %v", c.name, e)
	}
	for _, id := range ids {
		seen := c.sightingsOf(id)
		if i := slices.IndexFunc(seen, func(s sighting) bool { return s.entity == refOf(e) }); i >= 0 {
			t.Errorf("facettest: %q saw %s of entity %v at tick %d", c.name, id.Name(), e, seen[i].tick)
		}
	}
}

// NeverSawValue fails the test if a value of id for which match returns true has ever reached the
// client, on any entity. A field that was hidden is zero.
func NeverSawValue[T any](c *Client, id ecs.Component[T], match func(T) bool) {
	c.game.t.Helper()
	if match == nil {
		c.game.t.Fatalf("facettest: NeverSawValue was given no function, so nothing could match")
	}
	for _, s := range c.sightingsOf(id) {
		value, err := s.value()
		if err != nil {
			c.game.t.Fatalf("facettest: %s on entity %v at tick %d: %v", id.Name(), s.entity, s.tick, err)
		}
		if v, _ := reflect.TypeAssert[T](value); match(v) {
			c.game.t.Errorf("facettest: %q saw %s = %+v on entity %v at tick %d", c.name, id.Name(), v, s.entity, s.tick)
			return
		}
	}
}

// NeverReceived fails the test if these bytes were in anything that the server has sent this
// client: a value, a message or a name, even in a packet that was lost.
func (c *Client) NeverReceived(secret string) {
	c.game.t.Helper()
	c.game.network.mu.Lock()
	defer c.game.network.mu.Unlock()
	if slices.ContainsFunc(c.received, func(msg []byte) bool { return bytes.Contains(msg, []byte(secret)) }) {
		c.game.t.Errorf("facettest: %q was sent %q", c.name, secret)
	}
}
