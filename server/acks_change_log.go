package server

import "slices"

// change is the slots of a page that changed at a sequence number.
type change struct{ slots, seq uint64 }

// changeLog holds a page's changes, oldest first. Most players are only a round trip behind, so
// what one lacks is in the last few entries.
type changeLog []change

// add notes a change. No earlier one has a higher seq.
func (l *changeLog) add(slots, seq uint64) {
	if last := len(*l) - 1; last >= 0 && (*l)[last].seq == seq {
		(*l)[last].slots |= slots
		return
	}
	if len(*l) == cap(*l) {
		l.compact()
	}
	*l = append(*l, change{slots, seq})
}

// compact keeps only each slot's last change, which is at most pageSlots entries, and leaves room
// for as many again.
func (l *changeLog) compact() {
	var later uint64
	for i := len(*l) - 1; i >= 0; i-- {
		c := &(*l)[i]
		c.slots &^= later
		later |= c.slots
	}
	*l = slices.DeleteFunc(*l, func(c change) bool { return c.slots == 0 })
	*l = slices.Grow(*l, len(*l))
}

// since returns the slots that changed after seq.
func (l changeLog) since(seq uint64) (slots uint64) {
	for i := len(l) - 1; i >= 0 && l[i].seq > seq; i-- {
		slots |= l[i].slots
	}
	return slots
}

// forget makes it as if slots had never changed.
func (l changeLog) forget(slots uint64) {
	for i := range l {
		l[i].slots &^= slots
	}
}
