package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/schema/spec"
)

// Formerly lists the earlier names of a shared id or, in [Field], of a field. A peer or a recording
// that has one of those names is matched with this one. Keep every name that a released version used.
//
// An earlier name cannot be used again for something else, since an old peer would mistake the two.
// Where schemas must be equal, Formerly does not count.
func Formerly(names ...string) Option {
	names = slices.Clone(names)
	return option(func(r *spec.Rule) error {
		if slices.Contains(names, "") {
			return errors.New("an earlier name is empty")
		}
		r.Formerly = slices.Concat(r.Formerly, names)
		return nil
	})
}

// Required refuses a peer or a recording that lacks the id, where it would otherwise play without it.
// Where schemas must be equal, Required does not count.
var Required Option = option(func(r *spec.Rule) error {
	r.Required = true
	return nil
})

// checkFormerNames returns a fault for each earlier name that could mean two of the items.
func checkFormerNames(items []manifest.Item) (faults []error) {
	type name struct{ kind, name string }
	owners := make(map[name]string, len(items))
	for _, item := range items {
		owners[name{item.Kind, item.Name}] = item.Name
	}
	for _, item := range items {
		for _, former := range item.Hints.Formerly {
			if owner, taken := owners[name{item.Kind, former}]; taken && owner != item.Name {
				faults = append(faults, fmt.Errorf("%w: %s %q was formerly %q, which also names %q", ErrDuplicate, item.Kind, item.Name, former, owner))
			}
			owners[name{item.Kind, former}] = item.Name
		}
	}
	return faults
}
