package spec

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/manifest"
)

// hints returns what the rule tells a peer of another schema.
func (r Rule) hints() manifest.Hints {
	h := manifest.Hints{Formerly: r.Formerly, Required: r.Required}
	for _, f := range r.Fields {
		if len(f.Formerly) == 0 {
			continue
		}
		if h.Fields == nil {
			h.Fields = map[string][]string{}
		}
		h.Fields[f.Name] = f.Formerly
	}
	return h
}

// checkFormerField returns an error if an earlier name of f could mean another of the struct's fields.
func checkFormerField(t reflect.Type, f Field, fields []Field) error {
	for _, name := range f.Formerly {
		if inUse, ok := t.FieldByName(name); ok && len(inUse.Index) == 1 {
			return fmt.Errorf("field %s was formerly %s, which is still a field", f.Name, name)
		}
		for _, other := range fields {
			if other.Name != f.Name && slices.Contains(other.Formerly, name) {
				return fmt.Errorf("fields %s and %s were both formerly %s", f.Name, other.Name, name)
			}
		}
	}
	return nil
}
