package client

import (
	"slices"

	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/wire"
)

// peer turns the numbers of a server with another schema into the client's. Nothing after the parser sees the
// server's, nor any section about what the client lacks.
type peer struct {
	components, customs []*adapt.Match // in the server's order
	numbers             []int          // the client's number for each of the server's, or 0
	// unknown has the pieces met so far of each component that the client lacks, by Subject.Fields.
	unknown map[int]map[uint64]wire.Shape
}

func newPeer(adapter *adapt.Adapter) *peer {
	p := &peer{
		components: adapter.Peers(manifest.Component), customs: adapter.Peers(manifest.CustomID),
		numbers: []int{0}, unknown: map[int]map[uint64]wire.Shape{},
	}
	for i, m := range p.components {
		p.numbers = append(p.numbers, m.LocalIndex+1)
		if m.Local == nil {
			p.unknown[i+1] = map[uint64]wire.Shape{}
		}
	}
	return p
}

// localNumber returns the client's number for the server's shared id n, or 0 if either has none.
func (p *peer) localNumber(n int) int {
	if n < 0 || n >= len(p.numbers) {
		return 0
	}
	return p.numbers[n]
}

// unknownShape is wire.Shapes for what the client lacks.
func (p *peer) unknownShape(subject wire.Subject) (wire.Shape, bool) {
	pieces := p.unknown[subject.Number]
	if shape, met := pieces[subject.Fields]; met || pieces == nil || len(pieces) == maxPieces {
		return shape, met
	}
	m := p.components[subject.Number-1]
	selected, err := m.Unknown.Piece(subject)
	if err != nil {
		return wire.Shape{}, false
	}
	diffs := m.Peer.Has("diff")
	pieces[subject.Fields] = wire.Shape{
		Layout: selected.Layout, Pairs: m.Peer.Has("relation"), Deltas: diffs || m.Peer.Has("delta"), Diffs: diffs,
	}
	return pieces[subject.Fields], true
}

// renumber gives a parsed frame's sections the client's numbers, and drops those about what the client lacks.
func (p *peer) renumber(f *wire.Frame) {
	f.Sections = slices.DeleteFunc(f.Sections, func(s wire.Section) bool { return s.Number != 0 && p.numbers[s.Number] == 0 })
	for i := range f.Sections {
		f.Sections[i].Number = p.numbers[f.Sections[i].Number]
	}
}

// localIdentity returns a server's identity with the client's numbers. A custom id that the client lacks is none.
func (c *Client) localIdentity(id wire.Identity) wire.Identity {
	if c.peer == nil || id.Custom == 0 {
		return id
	}
	n := int(id.Custom / 2)
	byComponent := id.Custom%2 == 1
	id.Custom = 0
	switch {
	case byComponent && c.peer.localNumber(n+1) != 0:
		id.Custom = uint32(2*c.peer.localNumber(n+1) - 1)
	case !byComponent && n <= len(c.peer.customs) && c.peer.customs[n-1].Local != nil:
		id.Custom = uint32(2*c.peer.customs[n-1].LocalIndex + 2)
	}
	return id
}
