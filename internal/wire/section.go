package wire

import "encoding/binary"

// Op is what a section does.
type Op uint8

// The ops of a section about a shared id.
const (
	Set    Op = iota + 1 // add or replace values
	Delta                // replace values, by their difference from earlier ones
	Remove               // take values away

	partial Op = 4 // flag: the section is about some of the value's fields
)

// The ops of a section about entities themselves, which has number 0.
const (
	Spawn    Op = iota + 1
	Destroy     // deleted while the player saw it
	Hide        // gone from the player's view
	Identify    // global and custom ids of entities that this frame spawns
	Own
	Disown
)

const opBits = 3

// Subject names the values that a section is about.
type Subject struct {
	Number int // of a shared id, or 0 for entities
	// Fields is 0 for whole values. Otherwise bit i+1 names field i, and bit 0 says that the
	// section has all fields but those: the main piece, which comes and goes with the value itself.
	Fields uint64
}

// Main reports whether the value is present exactly when this piece of it is.
func (s Subject) Main() bool { return s.Fields == 0 || s.Fields&1 != 0 }

// Selection returns which of all the fields a piece holds.
func (s Subject) Selection(all uint64) uint64 {
	if s.Main() {
		return all &^ (s.Fields >> 1)
	}
	return s.Fields >> 1
}

// AppendTag starts a section.
func (s Subject) AppendTag(dst []byte, op Op) []byte {
	tag := uint64(s.Number)<<opBits | uint64(op)
	if s.Fields == 0 {
		return binary.AppendUvarint(dst, tag)
	}
	return binary.AppendUvarint(binary.AppendUvarint(dst, tag|uint64(partial)), s.Fields)
}

// Section is one parsed and checked section. Its slices are valid until its Frame parses again.
type Section struct {
	Subject
	Op      Op
	IDs     []uint32 // entity indexes; for pairs, the sources
	Targets []uint32 // for pairs
	// Generations has one for each id and then one for each target. Spawn sections and those
	// of datagrams have them, except for diffs.
	Generations []uint32
	Base        uint64 // for Delta: the values are against those as of this sequence number
	Values      []byte

	layout Layout
	mask   []byte

	// For a diff section.
	against   Against
	predicted [maxColumns]bool
	ends      []uint32 // of each patch in Values
}

// Cursor returns a walk over the section's values.
func (s *Section) Cursor() Cursor { return Cursor{section: s, rest: s.Values, size: s.layout.Size()} }

// Cursor yields a section's values in the order of its ids.
type Cursor struct {
	section *Section
	rest    []byte
	size    int
	next    int
}

// Next returns the next value, or delta.
func (c *Cursor) Next() []byte {
	n := c.size
	if s := c.section; s.IsDiff() {
		n = int(s.ends[c.next]) - (len(s.Values) - len(c.rest))
	} else if s.Op == Delta && s.Number != 0 {
		n = s.layout.deltaLength(c.rest, s.mask, c.next)
	} else if n < 0 {
		n = s.layout.Length(c.rest)
	}
	c.next++
	if n < 0 || n > len(c.rest) {
		c.rest = nil
		return nil
	}
	value := c.rest[:n:n]
	c.rest = c.rest[n:]
	return value
}

// AppendPatched appends base with delta, which Next has just returned, applied to it. earlier is the version as of
// the section's Earliest. It reports false for a diff that does not fit its base.
func (c *Cursor) AppendPatched(dst, earlier, base, delta []byte) ([]byte, bool) {
	if c.section.IsDiff() {
		return c.section.appendDiffed(dst, earlier, base, delta)
	}
	return c.section.layout.appendPatched(dst, base, delta, c.section.mask, c.next-1), true
}

// MaxGlobal is the largest global id.
const MaxGlobal = 245

// Identity tells a client how to find its own entity for one of the server's.
type Identity struct {
	Global uint8  // the global id plus 1, or 0
	Custom uint32 // 0, or 2n-1 for shared id n, or 2n+2 for registered custom id n
}

var identityLayout = Layout{{Kind: Fixed, Size: 1}, {Kind: Int}}

// Append appends the identity as a value of an Identify section.
func (id Identity) Append(dst []byte) []byte {
	return binary.AppendUvarint(append(dst, id.Global), uint64(id.Custom))
}

// ReadIdentity decodes a value of an Identify section.
func ReadIdentity(value []byte) Identity {
	r := NewReader(value)
	return Identity{Global: r.Byte(), Custom: r.Uint32()}
}
