package facettest

import (
	"bytes"
	"reflect"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
)

// refOf is Server.Ref for an entity that may be dead by now.
func refOf(e ecs.Entity) globalid.Ref { return globalid.Ref(e) }

// sighting is one value as it was decoded.
type sighting struct {
	entity globalid.Ref
	tick   uint64
	// shallow shares memory with View, which the game may edit in place. Its encoding does not.
	shallow reflect.Value
	codec   *codec.Codec
	encoded []byte
}

func newSighting(entry *catalog.Entry, v reflect.Value) sighting {
	s := sighting{shallow: reflect.New(v.Type()).Elem(), codec: entry.Codec}
	s.shallow.Set(v)
	var hidden uint64 // such a field is zero, which its codec need not take
	for _, f := range entry.Hidden {
		if v.Field(f.Field).IsZero() {
			hidden |= 1 << f.Field
		}
	}
	var err error
	if hidden != 0 {
		s.codec, err = s.codec.Select(s.codec.Fields() &^ hidden)
	}
	if err == nil {
		s.encoded, err = s.codec.Append(nil, v)
	}
	if err != nil { // a codec that only decodes
		s.codec = nil
	}
	return s
}

// value returns the value as it came. A deep copy would not do: a codec may use a pointer for identity.
func (s sighting) value() (reflect.Value, error) {
	if s.codec == nil {
		return s.shallow, nil
	}
	if now, err := s.codec.Append(nil, s.shallow); err == nil && bytes.Equal(now, s.encoded) {
		return s.shallow, nil
	}
	v := reflect.New(s.shallow.Type()).Elem()
	return v, s.codec.Decode(s.encoded, v)
}

// sightings is all that a client has been shown, whether or not it still has it.
type sightings struct {
	entities map[globalid.Ref]bool
	values   map[*store.Def][]sighting
}

func (s *sightings) watch(n *facet.Net) {
	s.entities = map[globalid.Ref]bool{}
	s.values = map[*store.Def][]sighting{}
	note := func(e ecs.Entity) globalid.Ref {
		ref := n.Ref(n.View(), e)
		s.entities[ref] = true
		return ref
	}
	n.Client().OnAdded(func(e ecs.Entity) { note(e) })
	inside := access.Of[*access.Client](n.Client())
	for number := 1; number <= inside.Catalog.Len(); number++ {
		entry := inside.Catalog.Entry(number)
		inside.Intercept(entry.Def, func(e store.Entity, v reflect.Value) {
			seen := newSighting(entry, v)
			seen.entity = note(ecs.Entity(e))
			seen.tick = inside.Applying.Tick
			s.values[entry.Def] = append(s.values[entry.Def], seen)
		})
	}
}
