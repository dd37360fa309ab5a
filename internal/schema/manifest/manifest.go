// Package manifest lists what two replicators must agree on, and writes, reads and compares such
// lists. It does not know what the entries mean, so a new kind of entry needs no change here.
package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// Item is one named thing in a schema.
type Item struct {
	Kind       string // such as "component"; names are distinct within a kind
	Name       string
	Properties []description.Term // in ascending order of their distinct names
	Hints      Hints
}

// The kinds of item that a replicator has of its own.
const (
	Component = "component"
	CustomID  = "custom id"
)

// MaxComponents bounds a peer's schema that is rebuilt from its handshake, since each entity may take a bit for each.
const MaxComponents = 4096

// Property returns the item's property of that name.
func (i Item) Property(name string) (description.Term, bool) {
	at := slices.IndexFunc(i.Properties, func(t description.Term) bool { return t.Name == name })
	if at < 0 {
		return description.Term{}, false
	}
	return i.Properties[at], true
}

// Has reports whether the item has a property of that name.
func (i Item) Has(name string) bool {
	_, ok := i.Property(name)
	return ok
}

// Codec returns the description in a property such as "codec".
func (i Item) Codec(property string) (description.Term, error) {
	t, _ := i.Property(property)
	if len(t.Args) != 1 {
		return description.Term{}, fmt.Errorf("it has no %s, or several", property)
	}
	return t.Args[0], nil
}

// Manifest is the underlying type of handshake.Info. It is never changed once made.
type Manifest struct {
	protocol uint32
	items    []Item // ascending by kind and name
}

// New returns the manifest of this protocol with the given items, which it sorts and keeps.
func New(items []Item) Manifest {
	slices.SortFunc(items, compareItems)
	for i, item := range items { // sorts a copy, since goroutines share a declaration's properties
		items[i].Properties = slices.SortedFunc(slices.Values(item.Properties), compareNames)
	}
	return Manifest{protocol: wire.Protocol, items: items}
}

// Protocol returns the protocol number of the replicator that m describes.
func (m Manifest) Protocol() uint32 { return m.protocol }

// Items returns the entries, ascending by kind and name. Callers do not change them.
func (m Manifest) Items() []Item { return m.items }

func compareItems(a, b Item) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

func compareNames(a, b description.Term) int { return cmp.Compare(a.Name, b.Name) }

// Only returns m with just the items of the given kinds.
func (m Manifest) Only(kinds ...string) Manifest {
	m.items = slices.DeleteFunc(slices.Clone(m.items), func(i Item) bool { return !slices.Contains(kinds, i.Kind) })
	return m
}
