package soak

import "github.com/facet/facet/ecs"

// A digest sums up a view. The sums wrap.
type digest struct{ entities, values, places, avatars uint32 }

func digestOf(w *ecs.World, sees func(ecs.Entity) bool) (d digest) {
	for e := range w.Entities() {
		if sees(e) {
			v, _ := value.Get(w, e)
			at, _ := place.Get(w, e)
			id, _ := avatar.Get(w, e)
			d = digest{d.entities + 1, d.values + v, d.places + v*uint32(at.X), d.avatars + id*id}
		}
	}
	return d
}

// coherent checks what must hold of a view after any frame or datagram, however late it is.
func coherent(view *ecs.World) bool {
	var ledgers, balance uint32
	for _, sum := range ledger.All(view) {
		ledgers++
		balance = sum
	}
	for e, v := range value.All(view) {
		if at, ok := place.Get(view, e); !ok || at != spotAt(at.X) {
			return false
		}
		balance -= v
	}
	return ledgers == 1 && balance == 0
}

// A tally is one end of a player's numbered messages.
type tally struct {
	sent, received uint32
	broken         bool // the link has broken since the last message came
}

// receive allows a gap only where a link broke, and a repeat nowhere.
func (t *tally) receive(number uint32, result *Result) {
	result.Messages++
	if number <= t.received {
		result.LostOrRepeated++
		return
	}
	if !t.broken {
		result.LostOrRepeated += int(number - t.received - 1)
	}
	t.received = number
	t.broken = false
}

// missing returns how many of the other end's messages must still come.
func (t *tally) missing(other *tally) int {
	if t.broken {
		return 0
	}
	return int(other.sent - t.received)
}
