// Package mirror is an ordinary client over a schema that it rebuilds from a handshake. Its world
// holds each value as the bytes that arrived.
package mirror

import (
	"fmt"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/tools/changelog"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// Mirror belongs to one goroutine.
type Mirror struct {
	*client.Client
	World   *store.World
	Catalog *catalog.Catalog
	Changes *changelog.Log

	identities bitset.Paged[wire.Identity] // by index
}

// New returns an empty mirror of the server that info, which is untrusted, describes.
func New(info handshake.Info) (*Mirror, error) {
	s, err := rebuild(info)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", handshake.ErrMalformed, err)
	}
	w := ecs.NewWorld()
	m := &Mirror{Client: client.New(w, s, client.Config{}), World: (*store.World)(w)}
	inside := access.Of[*access.Client](m.Client)
	m.Catalog = inside.Catalog
	m.Changes = changelog.New(m.World, inside.Catalog, m)

	inside.Identified = func(e store.Entity, id wire.Identity) { *m.identities.At(e.Index()) = id }
	m.OnAdded(func(e ecs.Entity) { m.Changes.Touch(store.Entity(e)) })
	m.OnOwnerChanged(func(e ecs.Entity, _ bool) { m.Changes.Touch(store.Entity(e)) })
	m.OnGone(func(e ecs.Entity, destroyed bool) {
		*m.identities.At(store.Entity(e).Index()) = wire.Identity{}
		if !destroyed {
			m.Changes.Hide(store.Entity(e))
		}
	})
	return m, nil
}

// Entity implements changelog.Source.
func (m *Mirror) Entity(e store.Entity) changelog.Entity {
	ref, _ := m.GetServerEntity(ecs.Entity(e))
	return changelog.Entity{Ref: store.Entity(ref), Identity: m.identities.Get(e.Index()), Owned: m.Owns(ecs.Entity(e))}
}

// Encode returns the bytes of the value at a row of one of the mirror's tables.
func (*Mirror) Encode(_ *catalog.Entry, table store.Table, row uint32) codec.Encoded {
	return table.(*store.Column[codec.Encoded]).Get(row)
}

// rebuild leaves out all but the components: nothing else is needed to read a frame.
func rebuild(info handshake.Info) (*schema.Schema, error) {
	if info.Protocol() != wire.Protocol {
		return nil, fmt.Errorf("it is of protocol %d, and this version speaks %d", info.Protocol(), wire.Protocol)
	}
	var shares []spec.Share
	var codecs codec.Rebuilder
	for _, item := range manifest.Manifest(info).Items() {
		if item.Kind != manifest.Component {
			continue
		}
		if len(shares) == manifest.MaxComponents {
			return nil, fmt.Errorf("it has over %d components", manifest.MaxComponents)
		}
		share, err := rebuildShare(item, len(shares), &codecs)
		if err != nil {
			return nil, fmt.Errorf("component %s: %w", manifest.Quote(item.Name), err)
		}
		shares = append(shares, share)
	}
	return (*schema.Schema)(spec.NewSchema(shares, nil)), nil
}

// rebuildShare needs no traits: the server sends each removal and deletion that they cause.
func rebuildShare(item manifest.Item, number int, codecs *codec.Rebuilder) (share spec.Share, err error) {
	described, err := item.Codec("codec")
	if err != nil {
		return share, err
	}
	def := store.NewLocalDef[codec.Encoded](item.Name, number)
	def.IsRelation = item.Has("relation")
	if def.IsRelation {
		def.Public = pairs.Relation[codec.Encoded](store.RelationOf[codec.Encoded](def))
	} else {
		def.Public = ecs.Component[codec.Encoded](store.ComponentOf[codec.Encoded](def))
	}
	share.Def = def
	share.Diff = item.Has("diff")
	share.Delta = share.Diff || item.Has("delta")
	share.Codec, err = codecs.Rebuild(described)
	return share, err
}
