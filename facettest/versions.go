package facettest

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// Release is a version of the game's client, older or newer than the server.
type Release struct {
	Schema *schema.Schema
	// Version is its facet.Config.Version.
	Version uint32
}

// JoinFrom is Join for a client of another release. Converge holds it to what both schemas have.
func (g *Game) JoinFrom(r Release, name string, setup ...func(*facet.Net)) *Client {
	g.t.Helper()
	c, err := g.TryJoinFrom(r, facet.Join{Name: name}, setup...)
	if err != nil {
		g.t.Fatalf("facettest: %q could not join: %v", name, err)
	}
	return c
}

// counterpart is one of the server's shared ids, with the client's own for it.
type counterpart struct {
	server, client *catalog.Entry
	// reading gives the client's type from the server's bytes. It is nil if the schemas are equal.
	reading *codec.Codec
}

// counterpartOf reports false if the client's schema lacks the id.
func (c *Client) counterpartOf(entry *catalog.Entry) (counterpart, bool) {
	inside := access.Of[*access.Client](c.Client())
	if inside.Adapter == nil {
		own := inside.Catalog.Entry(entry.Number)
		if own.Def == entry.Def {
			return counterpart{server: entry, client: own}, true
		}
		return counterpart{server: entry, client: own, reading: own.Codec}, true
	}
	m := inside.Adapter.Peers(manifest.Component)[entry.Number-1]
	if m.Local == nil {
		return counterpart{}, false
	}
	own := inside.Catalog.Entry(m.LocalIndex + 1)
	return counterpart{server: entry, client: own, reading: m.Codec(adapt.Value, own.Codec)}, true
}

// compare returns an error unless held is what the client should make of sent.
func (p counterpart) compare(hidden uint64, sent, held reflect.Value) (err error) {
	if p.reading == nil {
		return compare(p.server, hidden, sent, held)
	}
	writing, reading := p.server.Codec, p.reading
	if hidden != 0 {
		shown := wire.Subject{Fields: hidden<<1 | 1}
		if writing, err = writing.Piece(shown); err != nil {
			return err
		}
		if reading, err = reading.Piece(shown); err != nil {
			return err
		}
	}
	data, err := writing.Append(nil, sent)
	if err != nil {
		return err
	}
	due := reflect.New(held.Type()).Elem()
	if err := reading.Decode(data, due); err != nil {
		return err
	}
	if reflect.DeepEqual(due.Interface(), held.Interface()) || hidden == 0 && encodeAlike(reading, data, due, held) {
		return nil
	}
	return fmt.Errorf("%+v in place of %+v", held, due)
}

// encodeAlike reports whether two values make the same change to the server's, as two NaNs do, or a written
// number and its rounded echo.
func encodeAlike(c *codec.Codec, servers []byte, a, b reflect.Value) bool {
	base := codec.Encoded{{Data: string(servers)}}
	first, firstErr := c.AppendOver(nil, base, a)
	second, secondErr := c.AppendOver(nil, base, b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
