package adapt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
)

// The properties that describe a codec.
const (
	Value = "codec"
	Reply = "reply codec" // of a request
)

// understood lists the properties that the two ends may disagree on. Any other may change the bytes in a way that
// this release does not know, so it must be equal.
var understood = []string{
	Value, Reply, "delta", "diff", "relation", "exclusive", "cascade", "preprocessor", "writers", "field writers", "for", "of",
	"direction", "unreliable", "components",
}

// Match is one item as the two ends have it.
type Match struct {
	// Local and Peer are nil at the end that lacks the item.
	Local, Peer *manifest.Item
	// LocalIndex and PeerIndex count from 0 among that end's items of the kind, and are -1 at the end that lacks it.
	LocalIndex, PeerIndex int
	// Refusal says why the item keeps the two ends from playing together, or is nil.
	Refusal *handshake.Difference
	// Unknown has the layout and the pieces of a component that only the peer has, for skipping its values.
	Unknown *codec.Codec

	codecs      *codec.Rebuilder
	conversions map[string]*codec.Conversion // by property; none where the descriptions are equal
}

// Item returns the local item, or else the peer's.
func (m *Match) Item() *manifest.Item { return cmp.Or(m.Local, m.Peer) }

// Codec returns a codec of local's type that reads and writes the peer's bytes. local is the item's own codec for
// the property, Value or Reply, and is itself the result where the two ends agree. Both ends must have the item.
func (m *Match) Codec(property string, local *codec.Codec) *codec.Codec {
	if c := m.conversions[property]; c != nil {
		return c.Codec(local)
	}
	return local
}

// Changes returns how the types of a property's codecs differ.
func (m *Match) Changes(property string) []codec.Change {
	if c := m.conversions[property]; c != nil {
		return c.Changes
	}
	return nil
}

func (m *Match) refuse(where, local, peer string) *handshake.Difference {
	return &handshake.Difference{Kind: m.Item().Kind, Name: m.Item().Name, Where: where, Local: local, Peer: peer}
}

// prepare builds what the item needs, and returns why it cannot.
func (m *Match) prepare(codecs *codec.Rebuilder) *handshake.Difference {
	m.codecs = codecs
	switch {
	case m.Peer == nil && m.Local.Hints.Required:
		return m.refuse("", "required", "")
	case m.Peer == nil:
		return nil
	case m.Local == nil && m.Peer.Hints.Required:
		return m.refuse("", "", "required")
	case m.Local == nil && m.Peer.Kind != manifest.Component:
		return nil
	}
	if refusal := m.checkUnderstood(); refusal != nil {
		return refusal
	}
	if m.Local == nil {
		return m.prepareUnknown()
	}
	if refusal := m.checkTraits(); refusal != nil {
		return refusal
	}
	return cmp.Or(m.convert(Value), m.convert(Reply))
}

func (m *Match) checkUnderstood() *handshake.Difference {
	for _, theirs := range m.Peer.Properties {
		var ours description.Term
		if m.Local != nil {
			ours, _ = m.Local.Property(theirs.Name)
		}
		if !slices.Contains(understood, theirs.Name) && !theirs.Equal(ours) {
			return m.refuse("", ours.String(), theirs.String())
		}
	}
	return nil
}

// checkTraits refuses what would give values another meaning. The peer sends every removal that its own traits
// cause, but a relation that is exclusive only here would drop pairs that the peer still has.
func (m *Match) checkTraits() *handshake.Difference {
	for _, trait := range []string{"relation", "preprocessor", "exclusive"} {
		switch ours, theirs := m.Local.Has(trait), m.Peer.Has(trait); {
		case ours && !theirs:
			return m.refuse("", trait, "")
		case theirs && !ours && trait != "exclusive":
			return m.refuse("", "", trait)
		}
	}
	return nil
}

func (m *Match) prepareUnknown() *handshake.Difference {
	described, err := m.Peer.Codec(Value)
	if err == nil {
		m.Unknown, err = m.codecs.Rebuild(described)
	}
	if err != nil {
		return m.refuse(Value, "", err.Error())
	}
	return nil
}

// convert matches the codecs in one property.
func (m *Match) convert(property string) *handshake.Difference {
	ours, ok := m.Local.Property(property)
	if theirs, _ := m.Peer.Property(property); !ok || ours.Equal(theirs) {
		return nil
	}
	conversion, err := m.conversion(property)
	if u, ok := errors.AsType[*codec.Unconvertible](err); ok {
		return m.refuse(strings.TrimPrefix(property+u.Path, Value+"."), u.Local, u.Peer)
	}
	if err != nil {
		return m.refuse(property, description.List(ours.Args), err.Error())
	}
	if m.conversions == nil {
		m.conversions = map[string]*codec.Conversion{}
	}
	m.conversions[property] = conversion
	return nil
}

func (m *Match) conversion(property string) (*codec.Conversion, error) {
	theirs, peerErr := m.Peer.Codec(property)
	ours, localErr := m.Local.Codec(property)
	if err := cmp.Or(peerErr, localErr); err != nil {
		return nil, err
	}
	peer, local := codec.Side{Codec: theirs}, codec.Side{Codec: ours}
	if property == Value {
		peer.Formerly = m.Peer.Hints.Fields
		local.Formerly = m.Local.Hints.Fields
	}
	return m.codecs.Convert(peer, local)
}
