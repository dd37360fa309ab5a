// Package store holds entities, component columns and pairs. Packages ecs and pairs are its typed
// faces; the replicators read and write it directly.
package store

import (
	"fmt"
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
	pointers bool // its values may hold some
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

// ID is the sealed part of ecs.ID.
type ID interface{ key() Key }

// Key is an id in a form that compares by what it names.
type Key struct {
	Def    *Def
	Target Entity
	IsPair bool
}

// String names the id for a message.
func (k Key) String() string {
	switch {
	case k.Def == nil:
		return "<no id>"
	case k.IsPair:
		return fmt.Sprintf("%s(%v)", k.Def.Name, k.Target)
	}
	return k.Def.Name
}

// KeyOf returns what id names. Def is nil for a nil or zero id.
func KeyOf(id ID) Key {
	if v := reflect.ValueOf(id); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return Key{}
	}
	return id.key()
}

// The sealing method sits on embedded types, so that it passes to the public types that are
// defined over Component and Pair while their other methods do not.
type (
	handle     struct{ def *Def }
	pairHandle struct {
		def    *Def
		target Entity
	}
)

func (h handle) key() Key     { return Key{Def: h.def} }
func (h pairHandle) key() Key { return Key{h.def, h.target, true} }

// Component is the underlying type of ecs.Component. Its first field keeps components of
// different types from converting into each other.
type Component[T any] struct {
	_ [0]*T
	handle
}

// ComponentOf returns the component of d, whose type is T.
func ComponentOf[T any](d *Def) Component[T] { return Component[T]{handle: handle{d}} }

// Def returns the component's definition.
func (c Component[T]) Def() *Def { return c.def }

// Relation is the underlying type of pairs.Relation. Its first field does as Component's, differs
// from it for every T, and is comparable.
type Relation[T any] struct {
	_ [0]chan T
	handle
}

// RelationOf returns the relation of d, whose type is T.
func RelationOf[T any](d *Def) Relation[T] { return Relation[T]{handle: handle{d}} }

// Def returns the relation's definition.
func (r Relation[T]) Def() *Def { return r.def }

// Pair is the underlying type of pairs.Pair.
type Pair struct{ pairHandle }

// PairOf returns relation's pair with target.
func PairOf(relation *Def, target Entity) Pair { return Pair{pairHandle{relation, target}} }
