package server

import (
	"slices"

	"github.com/facet/facet/internal/access"
)

// sight tells those who ask which components the stream gives to each player, and takes from it. It
// reads the same groups and audiences that the frames are made from. With no watcher it does nothing.
type sight struct {
	seq       *sequence
	roster    *roster
	audiences *audiences

	watchers []sightWatcher

	// Scratch.
	rows    []uint32
	encoded []uint32
}

// sightWatcher hears about the main track of one component.
type sightWatcher struct {
	track *track
	to    access.Sight
}

func (st *sight) watch(t *track, to access.Sight) {
	st.watchers = append(st.watchers, sightWatcher{t, to})
}

// concerns reports whether w must hear this news about the items of t.
func (w sightWatcher) concerns(t *track, what news) bool {
	if t.index == existence { // a component goes with its entity
		return what == lost || what == destroyed
	}
	return t == w.track && what != changed
}

func (st *sight) watched(t *track, what news) bool {
	return slices.ContainsFunc(st.watchers, func(w sightWatcher) bool { return w.concerns(t, what) })
}

// noteGroups tells what the synced players get from a collect. Losses come first, as on a client,
// since an index may go from one entity to another in one frame.
func (st *sight) noteGroups(b *batch) {
	if len(st.watchers) == 0 {
		return
	}
	for _, what := range [...]news{destroyed, lost, gained} {
		for i := range b.groups {
			if g := &b.groups[i]; g.news == what {
				st.noteGroup(b, g)
			}
		}
	}
}

func (st *sight) noteGroup(b *batch, g *group) {
	for id := g.first; id != 0; id = b.buckets[id].next {
		k := &b.buckets[id]
		if k.start == k.end || !st.watched(k.track, g.news) {
			continue
		}
		for slot := range st.roster.withState(g.players) {
			if st.roster.isSynced(slot) {
				st.note(slot, k.track, b.rows[k.start:k.end], g.news)
			}
		}
	}
}

// noteFull tells that the player in slot gets a full state of these audiences.
func (st *sight) noteFull(slot uint32, view []audienceID) {
	if len(st.watchers) == 0 {
		return
	}
	for _, w := range st.watchers {
		w.to.Restarted(st.roster.players[slot].id)
	}
	for _, id := range view {
		for _, l := range st.audiences.all[id].items() {
			if st.watched(l.track, gained) {
				st.rows = l.rows.AppendMembers(st.rows[:0])
				st.note(slot, l.track, st.rows, gained)
			}
		}
	}
}

// note tells that the player in slot gets some news about the items of t at rows.
func (st *sight) note(slot uint32, t *track, rows []uint32, what news) {
	for _, w := range st.watchers {
		p := st.roster.players[slot].id
		switch {
		case !w.concerns(t, what):
		case what == gained:
			w.to.Gained(p, st.sendable(t, rows), st.seq.tick)
		default:
			w.to.Lost(p, rows)
		}
	}
}

// sendable returns rows without those whose codec failed, which no frame carries.
func (st *sight) sendable(t *track, rows []uint32) []uint32 {
	if !t.kept {
		return rows
	}
	st.encoded = st.encoded[:0]
	for _, row := range rows {
		if !t.history.At(row).Empty() {
			st.encoded = append(st.encoded, row)
		}
	}
	return st.encoded
}
