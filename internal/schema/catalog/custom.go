package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/schema"
)

// RegisterCustomID adds a custom id. Adding the same one again changes nothing.
func (c *Catalog) RegisterCustomID(id *globalid.CustomID) error {
	switch {
	case c.closed != nil:
		return c.closed
	case id == nil:
		return fmt.Errorf("%w: the custom id is nil", schema.ErrInvalid)
	case id.Name() == "" || len(id.Name()) > manifest.MaxWord:
		return fmt.Errorf("%w: a custom id's name has 1 to %d bytes, not %d", schema.ErrInvalid, manifest.MaxWord, len(id.Name()))
	case c.frozen:
		return fmt.Errorf("%w: custom id %q", schema.ErrFrozen, id.Name())
	}
	switch i, taken := c.searchCustom(id.Name()); {
	case taken && c.customs[i] != id:
		return fmt.Errorf("%w: another custom id is called %q", schema.ErrDuplicate, id.Name())
	case taken:
	case len(c.entries)+len(c.customs) >= manifest.MaxItems:
		return fmt.Errorf("%w: custom id %q is over the limit of %d entries", schema.ErrInvalid, id.Name(), manifest.MaxItems)
	default:
		c.customs = slices.Insert(c.customs, i, id)
	}
	return nil
}

// CustomNumber returns the number of a registered custom id. Numbers count from 0 by name, so they
// are final only once the catalog is frozen.
func (c *Catalog) CustomNumber(id *globalid.CustomID) (int, bool) {
	if id == nil {
		return 0, false
	}
	if i, ok := c.searchCustom(id.Name()); ok && c.customs[i] == id {
		return i, true
	}
	return 0, false
}

// Custom returns the custom id with a number, or nil.
func (c *Catalog) Custom(number int) *globalid.CustomID {
	if number < 0 || number >= len(c.customs) {
		return nil
	}
	return c.customs[number]
}

func (c *Catalog) searchCustom(name string) (int, bool) {
	return slices.BinarySearchFunc(c.customs, name, func(id *globalid.CustomID, name string) int {
		return cmp.Compare(id.Name(), name)
	})
}
