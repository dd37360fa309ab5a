package client

import (
	"fmt"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

// GenerateHandshake describes what both ends must agree on, for the server's VerifyHandshake.
func (c *Client) GenerateHandshake() handshake.Info { return c.catalog.GenerateHandshake() }

// VerifyHandshake returns an error that lists every difference from a server's handshake.
func (c *Client) VerifyHandshake(peer handshake.Info) error { return c.catalog.VerifyHandshake(peer) }

// EncodeComponent returns a shared id's number, from 1 to GetSharedCount, which both ends agree on.
// After [Client.AdaptTo] the numbers are the server's, and an id that it lacks is schema.ErrNotShared.
func (c *Client) EncodeComponent(id ecs.ID) (int, error) {
	n, err := c.catalog.EncodeComponent(id)
	if err != nil || c.peer == nil {
		return n, err
	}
	if at := slices.Index(c.peer.numbers, n); at > 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%w: the server lacks %q", schema.ErrNotShared, c.catalog.Entry(n).Def.Name)
}

// DecodeComponent returns the shared id with this number.
func (c *Client) DecodeComponent(n int) (ecs.ID, bool) {
	if c.peer != nil {
		n = c.peer.localNumber(n)
	}
	return c.catalog.DecodeComponent(n)
}

// GetSharedCount returns the number of shared ids. After [Client.AdaptTo] it counts the server's.
func (c *Client) GetSharedCount() int {
	if c.peer != nil {
		return len(c.peer.components)
	}
	return c.catalog.GetSharedCount()
}

// RegisterCustomID makes a custom id usable; the server registers it too. Like the calls that set
// codecs, it changes this client only, and fails after the first handshake or buffer.
func (c *Client) RegisterCustomID(id *globalid.CustomID) error { return c.catalog.RegisterCustomID(id) }

// SetSerdes sets the codec of id's values, or of its preprocessor's output if it has one.
func (c *Client) SetSerdes(id ecs.ID, codec serdes.AnyCodec) error {
	return c.catalog.SetSerdes(id, codec)
}

// RemoveSerdes gives id its default codec.
func (c *Client) RemoveSerdes(id ecs.ID) error { return c.catalog.RemoveSerdes(id) }

// SetPreprocessor sets the conversion between id's values and what its codec carries. It resets
// the codec if the type on the wire changes.
func (c *Client) SetPreprocessor(id ecs.ID, p serdes.AnyPreprocessor) error {
	return c.catalog.SetPreprocessor(id, p)
}

// RemovePreprocessor takes id's preprocessor away, and resets the codec if the type on the wire changes.
func (c *Client) RemovePreprocessor(id ecs.ID) error { return c.catalog.RemovePreprocessor(id) }
