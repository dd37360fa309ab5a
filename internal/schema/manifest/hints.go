package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// Hints tell a peer of another schema how to match an item. They change no byte of a value, so
// Compare and Marshal leave them out.
type Hints struct {
	Formerly []string            // the item's earlier names
	Fields   map[string][]string // the earlier names of its value's fields, by their names today
	Required bool                // a peer that lacks the item is refused
}

// Terms returns the hints in their one stored form.
func (h Hints) Terms() (terms []description.Term) {
	var fields []description.Term
	for _, name := range slices.Sorted(maps.Keys(h.Fields)) {
		fields = append(fields, listing(name, h.Fields[name]))
	}
	if len(fields) > 0 {
		terms = append(terms, description.New("field formerly", fields...))
	}
	if len(h.Formerly) > 0 {
		terms = append(terms, listing("formerly", h.Formerly))
	}
	if h.Required {
		terms = append(terms, description.New("required"))
	}
	return terms
}

// Take adds one of the terms that Terms returns, and reports false for any other.
func (h *Hints) Take(t description.Term) bool {
	switch t.Name {
	case "field formerly":
		h.Fields = map[string][]string{}
		for _, field := range t.Args {
			h.Fields[field.Name] = listed(field)
		}
	case "formerly":
		h.Formerly = listed(t)
	case "required":
		h.Required = true
	default:
		return false
	}
	return true
}

func listing(word string, names []string) description.Term {
	t := description.New(word)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		t.Args = append(t.Args, description.New(name))
	}
	return t
}

func listed(t description.Term) (names []string) {
	for _, arg := range t.Args {
		names = append(names, arg.Name)
	}
	return names
}

// hints writes the place and the terms of each item that has hints.
func (w *writer) hints(items []Item) error {
	for i, item := range items {
		if terms := item.Hints.Terms(); len(terms) > 0 {
			w.count(i)
			w.terms(terms, MaxDepth)
		}
		if w.err != nil {
			return fmt.Errorf("%s %s: %w", item.Kind, Quote(item.Name), w.err)
		}
	}
	return nil
}

// hints reads what follows the items. It skips a hint that a later release has added, and stops at
// bytes that are no hint.
func (r *reader) hints(items []Item) {
	for next := uint64(0); r.Err() == nil && r.Len() > 0; {
		hint := reader{wire.NewReader(r.Peek())}
		at := hint.Uvarint()
		terms := hint.terms(MaxDepth)
		if hint.Err() != nil || at < next || at >= uint64(len(items)) || len(terms) == 0 {
			return
		}
		r.Bytes(r.Len() - hint.Len())
		for _, t := range terms {
			items[at].Hints.Take(t)
		}
		next = at + 1
	}
}
