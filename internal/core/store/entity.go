package store

import "fmt"

// Entity is a generation in the high half and an index in the low half. Generations start at 1,
// or in a world from NewView at viewBit + 1.
type Entity uint64

const (
	// viewBit is set in each generation of a view and in no other, so neither takes the other's
	// entities for its own. Only a server's generations go on the wire, and they stay small.
	viewBit = 1 << 30
	// maxUses is how many entities may have one index. It masks a generation's count.
	maxUses = viewBit - 1
)

// NewEntity joins an index and a generation.
func NewEntity(index, generation uint32) Entity { return Entity(generation)<<32 | Entity(index) }

// Index is the entity's row in every column.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation tells the entity from the others that have used its index.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// OfView reports whether a world from NewView made e.
func (e Entity) OfView() bool { return e.Generation()&^maxUses == viewBit }

// String gives the index and generation, as in "7v2", or for a view's entity "view:7v2".
func (e Entity) String() string {
	if e.OfView() {
		return fmt.Sprintf("view:%dv%d", e.Index(), e.Generation()&maxUses)
	}
	return fmt.Sprintf("%dv%d", e.Index(), e.Generation())
}
