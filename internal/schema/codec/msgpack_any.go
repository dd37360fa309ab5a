package codec

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"time"
)

var anyType = reflect.TypeFor[any]()

// natural holds, by class, the plan of the type that such a value has inside an interface.
var natural = sync.OnceValue(func() map[class]*plan {
	plans := map[class]*plan{}
	for c, zero := range map[class]any{
		classBool: false, classUint: uint64(0), classInt: int64(0),
		classFloat32: float32(0), classFloat64: float64(0),
		classString: "", classBytes: []byte{}, classExtension: time.Time{},
		classArray: []any{}, classMap: map[string]any{},
	} {
		plans[c], _ = dialect{dynamic: true}.plan(reflect.TypeOf(zero)) // all of these are accepted
	}
	return plans
})

// dynamic writes the value inside an interface as the type that it will have when it is read.
func (e *encoder) dynamic(v reflect.Value) error {
	if v.IsNil() {
		return e.pack.EncodeNil()
	}
	v = v.Elem()
	c, ok := classOf(v.Type())
	if !ok {
		return fmt.Errorf("a %s inside an interface would not arrive as one", v.Type())
	}
	p := natural()[c]
	return e.value(p, asNatural(v, p))
}

func classOf(t reflect.Type) (class, bool) {
	switch k := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return classExtension, true
	case t == entityType:
		return 0, false
	case k == reflect.Bool:
		return classBool, true
	case isSigned(k):
		return classInt, true
	case isUnsigned(k):
		return classUint, true
	case k == reflect.Float32:
		return classFloat32, true
	case k == reflect.Float64:
		return classFloat64, true
	case k == reflect.String:
		return classString, true
	case t == reflect.TypeFor[[]byte]():
		return classBytes, true
	case k == reflect.Slice, k == reflect.Array:
		return classArray, true
	default:
		return classMap, k == reflect.Map && t.Key().Kind() == reflect.String
	}
}

// asNatural returns an addressable, shallow copy of v that has p's type.
func asNatural(v reflect.Value, p *plan) reflect.Value {
	out := reflect.New(p.typ).Elem()
	switch {
	case v.Type().ConvertibleTo(p.typ):
		out.Set(v.Convert(p.typ))
	case p.form == formMap:
		out.Set(reflect.MakeMapWithSize(p.typ, v.Len()))
		for it := v.MapRange(); it.Next(); {
			out.SetMapIndex(it.Key().Convert(p.key.typ), it.Value())
		}
	default:
		out.Set(reflect.MakeSlice(p.typ, v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(v.Index(i))
		}
	}
	return out
}

// dynamic reads the value that starts with tok into an interface.
func (d *decoder) dynamic(tok token, v reflect.Value) error {
	c := tok.class
	if c == classUint && tok.n <= math.MaxInt64 {
		c = classInt // so that 1 and -1 have the same type
	}
	p := natural()[c]
	inner := reflect.New(p.typ).Elem()
	if err := d.value(p, inner); err != nil {
		return err
	}
	v.Set(inner)
	return nil
}
