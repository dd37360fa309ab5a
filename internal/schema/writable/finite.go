package writable

import (
	"math"
	"math/cmplx"
	"reflect"

	"github.com/facet/facet/internal/schema/codec"
)

// Finite reports whether v holds no NaN or infinity anywhere.
func Finite(v reflect.Value) bool { return finite(v, 0) }

// maxDepth ends the walk of a value that a game's own codec has made cyclic.
const maxDepth = 4 * codec.MaxDepth

func finite(v reflect.Value, depth int) bool {
	depth++
	if depth > maxDepth {
		return false
	}
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case reflect.Complex64, reflect.Complex128:
		return !cmplx.IsNaN(v.Complex()) && !cmplx.IsInf(v.Complex())
	case reflect.Pointer, reflect.Interface:
		return v.IsNil() || finite(v.Elem(), depth)
	case reflect.Struct:
		for i := range v.NumField() {
			if !finite(v.Field(i), depth) {
				return false
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if !finite(v.Index(i), depth) {
				return false
			}
		}
	case reflect.Map:
		for it := v.MapRange(); it.Next(); {
			if !finite(it.Key(), depth) || !finite(it.Value(), depth) {
				return false
			}
		}
	}
	return true
}
