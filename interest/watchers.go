package interest

import "slices"

// maxSearched is the most watchers that are searched one by one.
const maxSearched = 32

// watcher is an audience in a crowd, with the number of its viewpoints that cover the cell.
type watcher struct {
	*audience
	viewpoints int
}

// watchers counts the viewpoints of each audience that cover a cell, in a time that does not grow with their number.
type watchers struct {
	list   []watcher
	places map[*audience]int // in list; nil while list is short
}

// add counts one more of a's viewpoints, and reports whether it is the first.
func (ws *watchers) add(a *audience) (came bool) {
	if i := ws.find(a); i >= 0 {
		ws.list[i].viewpoints++
		return false
	}
	if len(ws.list) == 1 { // most cells of a wide view have one watcher, and where there are two, more tend to come
		ws.list = slices.Grow(ws.list, maxSearched/4-1)
	}
	ws.list = append(ws.list, watcher{a, 1})
	switch {
	case ws.places != nil:
		ws.places[a] = len(ws.list) - 1
	case len(ws.list) > maxSearched:
		ws.places = map[*audience]int{}
		for i, w := range ws.list {
			ws.places[w.audience] = i
		}
	}
	return true
}

// remove undoes an add, and reports whether that was a's last viewpoint.
func (ws *watchers) remove(a *audience) (left bool) {
	i := ws.find(a)
	ws.list[i].viewpoints--
	if ws.list[i].viewpoints > 0 {
		return false
	}
	last := len(ws.list) - 1
	moved := ws.list[last]
	ws.list[i] = moved
	ws.list[last] = watcher{}
	ws.list = ws.list[:last]
	switch {
	case ws.places == nil:
	case last < maxSearched/4: // the crowd has gone, so its room goes too
		ws.places = nil
		ws.list = slices.Clone(ws.list)
	default:
		ws.places[moved.audience] = i
		delete(ws.places, a)
	}
	return true
}

// find returns a's place in the list, or -1.
func (ws *watchers) find(a *audience) int {
	if ws.places == nil {
		return slices.IndexFunc(ws.list, func(w watcher) bool { return w.audience == a })
	}
	if i, ok := ws.places[a]; ok {
		return i
	}
	return -1
}
