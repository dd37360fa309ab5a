package spec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

var errEmptyFormer = errors.New("an earlier name is empty")

// Rename adds to the declaration's earlier names.
func (d *Declaration) Rename(names []string) error {
	if slices.Contains(names, "") {
		return errEmptyFormer
	}
	d.Hints.Formerly = slices.Concat(d.Hints.Formerly, names)
	return nil
}

// RenameField adds to the earlier names of a field of t, which is the type of the declaration's value.
func (d *Declaration) RenameField(t reflect.Type, field string, names []string) error {
	if t.Kind() != reflect.Struct {
		return fmt.Errorf("%v has no fields", t)
	}
	if f, ok := t.FieldByName(field); !ok || len(f.Index) != 1 || !f.IsExported() {
		return fmt.Errorf("%v has no exported field %s", t, field)
	}
	if slices.Contains(names, "") {
		return errEmptyFormer
	}
	var others []Field
	for name, former := range d.Hints.Fields {
		others = append(others, Field{Name: name, Rule: Rule{Formerly: former}})
	}
	if err := checkFormerField(t, Field{Name: field, Rule: Rule{Formerly: names}}, others); err != nil {
		return err
	}
	if d.Hints.Fields == nil {
		d.Hints.Fields = map[string][]string{}
	}
	d.Hints.Fields[field] = slices.Concat(d.Hints.Fields[field], names)
	return nil
}
