package store

import (
	"fmt"
	"reflect"
)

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

// handle carries the method that seals ID. It is embedded, so the public types that are defined over
// Component and Relation get that method and none of the others.
type handle struct{ def *Def }

// pairHandle does for Pair what handle does for Component.
type pairHandle struct {
	def    *Def
	target Entity
}

func (h handle) key() Key { return Key{Def: h.def} }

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

// Relation is the underlying type of pairs.Relation. Its first field keeps relations of different types from
// converting into each other, or into any Component, and leaves the type comparable.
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
