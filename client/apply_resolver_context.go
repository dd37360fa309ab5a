package client

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// resolution is how far an arrival's resolver has come.
type resolution uint8

const (
	unresolved resolution = iota
	resolving
	resolved
)

// arrival is an entity whose global or custom id is being resolved. It implements
// identity.Arrival from the frame, since nothing of it is in the world yet.
type arrival struct {
	client   *Client
	ref      store.Entity // 0 unless the frame spawns it
	identity wire.Identity
	state    resolution
	// wasDeleted is set if the game deleted its last copy.
	wasDeleted bool

	values  map[store.Key][]pieceValue // a pair's target is a Ref
	targets map[*store.Def][]store.Entity
}

// pieceValue is the encoding of one piece of an arrival's value.
type pieceValue struct {
	piece *piece
	data  []byte
}

// indexArrivals finds the values of all arrivals in one pass over the frame.
func (c *Client) indexArrivals() {
	if c.arrivals.indexed {
		return
	}
	c.arrivals.indexed = true
	for i := range c.frame.Sections {
		s := &c.frame.Sections[i]
		if s.Number == 0 || s.Op != wire.Set {
			continue
		}
		p := c.shares.find(s.Subject)
		values := s.Cursor()
		for j, index := range s.IDs {
			data := values.Next()
			a := c.arrivals.named[index]
			if a == nil {
				continue
			}
			id := store.Key{Def: p.share.entry.Def}
			if s.Targets != nil {
				id.Target, id.IsPair = store.NewEntity(s.Targets[j], c.replicas.get(s.Targets[j]).generation), true
			}
			a.addValue(id, pieceValue{p, data})
		}
	}
}

func (a *arrival) addValue(id store.Key, p pieceValue) {
	if a.values == nil {
		a.values = map[store.Key][]pieceValue{}
		a.targets = map[*store.Def][]store.Entity{}
	}
	if id.IsPair && a.values[id] == nil {
		a.targets[id.Def] = append(a.targets[id.Def], id.Target)
	}
	a.values[id] = append(a.values[id], p)
}

// Ref implements identity.Arrival.
func (a *arrival) Ref() store.Entity { return a.ref }

// Value implements identity.Arrival. A value that does not decode counts as absent here. The fault is reported
// later, when the value is written to the world.
func (a *arrival) Value(id store.Key) (reflect.Value, bool) {
	a.client.indexArrivals()
	pieces := a.values[id]
	if len(pieces) == 0 {
		return reflect.Value{}, false
	}
	v := reflect.New(id.Def.Type).Elem()
	return v, !slices.ContainsFunc(pieces, func(p pieceValue) bool { return p.piece.valueCodec().Decode(p.data, v) != nil })
}

// Targets implements identity.Arrival.
func (a *arrival) Targets(relation *store.Def) []store.Entity {
	a.client.indexArrivals()
	return a.targets[relation]
}

// Entity implements identity.Arrival. If ref arrives in the same frame, its resolver runs first.
func (a *arrival) Entity(ref store.Entity) (store.Entity, error) {
	c := a.client
	if other := c.arrivals.named[ref.Index()]; other != nil && other.ref == ref && ref != 0 {
		var cause error
		switch {
		case other.state == resolving:
			cause = globalid.ErrCycle
		case other.state == unresolved && c.arrivals.depth == identity.MaxDepth:
			cause = globalid.ErrTooDeep
		}
		if cause != nil {
			err := fmt.Errorf("%w: Ref %v needs Ref %v", cause, a.ref, ref)
			c.faults.add(func() error { return err })
			return 0, err
		}
		c.resolve(other)
	}
	if e, ok := c.GetClientEntity(globalid.Ref(ref)); ok {
		return store.Entity(e), nil
	}
	return 0, fmt.Errorf("%w: Ref %v", globalid.ErrUnknown, ref)
}
