// Package store holds entities, component columns and pairs. Packages ecs and pairs are its typed
// faces; the replicators read and write it directly.
package store

import (
	"reflect"
	"sync"
	"sync/atomic"
)

// Def describes a component, tag or relation. It is valid in every world and does not change
// once it is published.
type Def struct {
	Name string
	Type reflect.Type

	IsRelation, Exclusive, Cascade bool

	// For a pair whose target is a component: both halves, and whose value it holds.
	Relation, Target *Def
	OfTarget         bool

	// Role is what a higher package made this component for, such as a server's marker.
	Role any

	// Public is the id as users hold it.
	Public ID

	number   int  // its place in every world's list of tables
	pointers bool // its values may hold pointers
	newTable func() Table
	derived  sync.Map
}

var defCount atomic.Int64

// NewDef returns a new, distinct definition with values of type T.
func NewDef[T any](name string) *Def { return NewLocalDef[T](name, int(defCount.Add(1)-1)) }

// NewLocalDef is NewDef for a world that has only such definitions, with distinct numbers from 0.
// Any amount of them may be made and dropped, and other worlds' lists of tables do not grow.
func NewLocalDef[T any](name string, number int) *Def {
	return &Def{
		Name:     name,
		Type:     reflect.TypeFor[T](),
		number:   number,
		pointers: holdsPointers(reflect.TypeFor[T]()),
		newTable: func() Table { return new(Column[T]) },
	}
}

func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsPointers(f.Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}

// Derive returns the definition that belongs to d under key, and makes it the first time.
func Derive[K comparable](d *Def, key K, create func() *Def) *Def {
	found, ok := d.derived.Load(key)
	if !ok {
		found, _ = d.derived.LoadOrStore(key, create())
	}
	return found.(*Def)
}

// NewScratch returns a table of d's type that belongs to no world. Only its Value works.
func (d *Def) NewScratch() Table { return d.newTable() }
