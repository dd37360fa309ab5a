// Package manifest lists what two replicators must agree on, and writes, reads and compares such
// lists. It does not know what the entries mean, so a new kind of entry needs no change here.
package manifest

import (
	"cmp"
	"slices"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// Item is one named thing in a schema.
type Item struct {
	Kind       string // such as "component"; names are distinct within a kind
	Name       string
	Properties []description.Term // in ascending order of their distinct names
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
