package client

import (
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/wire"
)

// AdaptTo makes the client read the buffers of a server whose schema may differ from its own. Call it in place of
// VerifyHandshake, before that server's first full state. A facet.Net does so itself.
//
// Components and fields are matched by name, or by schema.Formerly. What only the server has is skipped, and a field
// that only the client has is zero. Numbers and codecs are converted, and a value that does not fit is
// [ErrBadValue]. If a type cannot be converted, or one end lacks what the other has made schema.Required, the error
// is a *handshake.MismatchError that names it, and nothing changes.
//
// The view stays as it is, and the full state reconciles it, so a client may go on to a server of yet another
// schema. With an equal schema the client runs as if AdaptTo had not been called. The handshake may be untrusted.
func (c *Client) AdaptTo(server handshake.Info) error {
	return c.exclusively(func() error {
		var adapter *adapt.Adapter
		if own := c.catalog.GenerateHandshake(); own.Verify(server) != nil {
			var err error
			if adapter, err = adapt.New(own, server); err != nil {
				return err
			}
		}
		if adapter != nil || c.peer != nil {
			c.forgetEncodings()
			c.use(adapter)
		}
		return nil
	})
}

// forgetEncodings drops every byte of the last server's. It keeps which values the client holds, each as one
// piece, so that a full state can remove those that have gone.
func (c *Client) forgetEncodings() {
	const oldest = 1 // a stamp that any later write replaces
	for _, p := range c.shares.pieces {
		whole := p.share.pieces[0]
		for row := range 64 * p.stamps.Pages() {
			if p.stamps.Get(row) != 0 && p.subject.Main() {
				c.hold(whole, row, oldest)
			}
			if p != whole {
				c.release(p, row)
			}
		}
	}
	c.shares.pieces = c.shares.pieces[:c.catalog.Len()]
	for _, p := range c.shares.pieces {
		p.share.pieces = p.share.pieces[:1]
		p.history = bitset.Paged[wire.History]{}
		p.packed = packedRows{}
	}
	c.early = early{}
	c.acks = acks{}
	c.interrupted = true
}

// use gives each share the server's encoding. With nil that is the client's own.
func (c *Client) use(adapter *adapt.Adapter) {
	c.inside.Adapter = adapter
	c.peer = nil
	for n, sh := range c.shares.all[1:] {
		sh.entry = c.catalog.Entry(n + 1)
		sh.repacker = nil
	}
	if adapter == nil {
		return
	}
	c.peer = newPeer(adapter)
	for _, m := range adapter.Peers(manifest.Component) {
		if m.Local == nil {
			continue
		}
		sh := c.shares.all[m.LocalIndex+1]
		entry := *sh.entry
		entry.Codec = m.Codec(adapt.Value, entry.Codec)
		entry.Diff = m.Peer.Has("diff")
		entry.Delta = entry.Diff || m.Peer.Has("delta")
		sh.entry = &entry
		sh.repacker = entry.Codec.Repacker()
	}
}
