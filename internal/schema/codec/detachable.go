package codec

import "slices"

// Detachable reports whether a shallow copy of a value may be encoded later, on another goroutine:
// the copy shares no memory that can change, and encoding it runs none of the game's code.
func (c *Codec) Detachable() bool {
	return c.err == nil && selfContained(c.Type) && (c.Total || builtIn(c.coder))
}

// builtIn reports whether a coder is known to run none of the game's code.
func builtIn(c coder) bool {
	switch c := c.(type) {
	case memory, swapped, boolean, varint, quantum, *bounded, *quaternion, nameList:
		return true
	case record:
		return !slices.ContainsFunc(c, func(f field) bool { return !builtIn(f.codec.coder) })
	case array:
		return builtIn(c.elem)
	case blob:
		if d, ok := c.body.(*document); ok {
			return !d.plan.marshalsItself()
		}
		return c.body == raw{}
	}
	return false
}

// nameList matches the coder names[T], whatever T is.
type nameList interface{ listsNames() }

func (*names[T]) listsNames() {}

// marshalsItself reports whether any part of a value does. The type is self-contained, so its plan has no cycle.
func (p *plan) marshalsItself() bool {
	return p.form == formSelf || p.elem != nil && p.elem.marshalsItself() ||
		slices.ContainsFunc(p.fields, func(f planField) bool { return f.plan.marshalsItself() })
}
