package codec

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/vmihailenco/tagparser/v2"

	"github.com/facet/facet/ecs"
)

var (
	entityType = reflect.TypeFor[ecs.Entity]()

	errEntity     = errors.New("an ecs.Entity means nothing in another world: use a globalid.Ref or a pair")
	errUnexported = errors.New(`it is unexported: export it, tag it msgpack:"-", or give the type a serdes.Func`)
)

// Sent reports whether a struct's field is part of its value on the wire. Every codec honours
// msgpack's tag, as that library parses it, or else a change of codec would start to send what
// was kept back.
func Sent(f reflect.StructField) bool {
	return f.Name != "_" && f.Name != "_msgpack" && tagparser.Parse(f.Tag.Get("msgpack")).Name != "-"
}

// reachable reports whether reflection can set the field. It can set the exported fields of an
// embedded struct even when the struct's own name is unexported, but not call its methods.
func reachable(f reflect.StructField) bool {
	return f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct && !marshalsItself(f.Type)
}

func isFloat(k reflect.Kind) bool { return k == reflect.Float32 || k == reflect.Float64 }

func isSigned(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Int64 }

func isUnsigned(k reflect.Kind) bool { return reflect.Uint <= k && k <= reflect.Uint64 }

func isInteger(k reflect.Kind) bool { return isSigned(k) || isUnsigned(k) }

// holds reports whether t has a part of a matching kind among the fields that are sent.
func holds(t reflect.Type, match func(reflect.Kind) bool) bool {
	seen := map[reflect.Type]bool{}
	var visit func(t reflect.Type) bool
	visit = func(t reflect.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer:
			return visit(t.Elem())
		case reflect.Struct:
			for i := range t.NumField() {
				if f := t.Field(i); Sent(f) && reachable(f) && visit(f.Type) {
					return true
				}
			}
			return false
		default:
			return match(t.Kind())
		}
	}
	return visit(t)
}

// selfContained reports whether t is made only of numbers, bools and strings, in any field: such
// a value refers to nothing that can change.
func selfContained(t reflect.Type) bool {
	switch k := t.Kind(); k {
	case reflect.Array:
		return selfContained(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !selfContained(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return k <= reflect.Complex128 || k == reflect.String
	}
}

// setInt stores n in an integer of any kind, unless it does not fit.
func setInt(v reflect.Value, n int64) error {
	switch {
	case n >= 0:
		return setUint(v, uint64(n))
	case !v.CanInt() || v.OverflowInt(n):
		return fmt.Errorf("%d is out of range for %s", n, v.Kind())
	}
	v.SetInt(n)
	return nil
}

// setUint stores n in an integer of any kind, unless it does not fit.
func setUint(v reflect.Value, n uint64) error {
	switch {
	case v.CanUint() && !v.OverflowUint(n):
		v.SetUint(n)
	case v.CanInt() && int64(n) >= 0 && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	default:
		return fmt.Errorf("%d is out of range for %s", n, v.Kind())
	}
	return nil
}
