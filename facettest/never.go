package facettest

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/tap"
)

// refOf is Server.Ref for an entity that may be dead by now.
func refOf(e ecs.Entity) globalid.Ref { return globalid.Ref(e) }

// sighting is one value as it was decoded.
type sighting struct {
	entity globalid.Ref
	tick   uint64
	value  reflect.Value
}

// sightings is all that a client has been shown, whether or not it still has it.
type sightings struct {
	entities map[globalid.Ref]bool
	values   map[*store.Def][]sighting
}

func (s *sightings) watch(n *facet.Net) {
	s.entities, s.values = map[globalid.Ref]bool{}, map[*store.Def][]sighting{}
	note := func(e ecs.Entity) globalid.Ref {
		ref := n.Ref(n.View(), e)
		s.entities[ref] = true
		return ref
	}
	n.Client().OnAdded(func(e ecs.Entity) { note(e) })
	inside := tap.Of[*tap.Client](n.Client())
	for number := 1; number <= inside.Catalog.Len(); number++ {
		def := inside.Catalog.Entry(number).Def
		inside.Intercept(def, func(e store.Entity, v reflect.Value) {
			kept := reflect.New(v.Type()).Elem()
			kept.Set(v)
			detach(kept)
			s.values[def] = append(s.values[def], sighting{note(ecs.Entity(e)), inside.Applying.Tick, kept})
		})
	}
}

// detach gives v slices and maps of its own, since the game may edit those of its View in place.
// Pointers and unexported fields stay shared: a custom codec may use them for identity.
func detach(v reflect.Value) {
	if !v.CanSet() {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			detach(v.Field(i))
		}
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			detach(v.Index(i))
		}
	case kind == reflect.Map && !v.IsNil():
		own, element := reflect.MakeMapWithSize(v.Type(), v.Len()), reflect.New(v.Type().Elem()).Elem()
		for key, value := range v.Seq2() {
			element.Set(value)
			detach(element)
			own.SetMapIndex(key, element)
		}
		v.Set(own)
	}
}

// sightingsOf refuses an id that could never arrive, since an assertion about it could not fail.
func (c *Client) sightingsOf(id ecs.ID) []sighting {
	c.game.t.Helper()
	if _, err := c.Client().EncodeComponent(id); err != nil {
		c.game.t.Fatalf("facettest: %v", err)
	}
	return c.sightings.values[store.KeyOf(id).Def]
}

// NeverSaw fails the test if e, an entity of the server's World, has ever reached this client.
// With ids it fails only if one of those components, tags or relations of e has.
func (c *Client) NeverSaw(e ecs.Entity, ids ...ecs.ID) {
	t := c.game.t
	t.Helper()
	if e == 0 {
		t.Fatalf("facettest: NeverSaw was given entity 0, which no client can see")
	}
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
	for _, s := range c.sightingsOf(id) {
		if v, _ := reflect.TypeAssert[T](s.value); match(v) {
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
