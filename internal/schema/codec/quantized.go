package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
)

// maxSteps is the furthest that a quantised number may be from zero. Beyond it a float64 no
// longer holds every whole number.
const maxSteps = 1 << 53

// Quantized returns the codec that writes each float in t as a whole number of steps, and
// everything else by its default.
func Quantized(t reflect.Type, step float64) *Codec {
	switch {
	case !(step > 0) || math.IsInf(step, 0):
		return failf(t, "the step %v is not a positive, finite number", step)
	case !holds(t, isFloat):
		return failf(t, "%s has no float to quantise", t)
	}
	return quantum(step).codec(t)
}

// quantum is the step of a quantised float.
type quantum float64

func (q quantum) codec(t reflect.Type) *Codec {
	switch k := t.Kind(); {
	case isFloat(k):
		return newCodec(t, q.describe(k), q, intPart)
	case t.Size() == 0 || !holds(t, isFloat):
		return Default(t)
	case k == reflect.Struct, k == reflect.Array:
		return compose(t, q.codec)
	default:
		return dialect{step: q}.codec(t)
	}
}

func (q quantum) describe(k reflect.Kind) description.Term {
	return description.New("quantized", description.New(k.String()), description.Float(float64(q)))
}

// steps returns the multiple of q that is nearest to the float v.
func (q quantum) steps(v reflect.Value) (int64, error) {
	n := math.Round(v.Float() / float64(q))
	if !q.fits(n, v) {
		return 0, fmt.Errorf("%v cannot be counted in steps of %v", v.Float(), float64(q))
	}
	return int64(n), nil
}

func (q quantum) set(v reflect.Value, n int64) error {
	if n < -maxSteps || n > maxSteps || !q.fits(float64(n), v) {
		return fmt.Errorf("%d steps of %v are out of range for %s", n, float64(q), v.Kind())
	}
	v.SetFloat(float64(n) * float64(q))
	return nil
}

// fits reports whether n steps make a finite value of v's type. It is false for NaN.
func (q quantum) fits(n float64, v reflect.Value) bool {
	x := n * float64(q)
	return math.Abs(n) <= maxSteps && !math.IsInf(x, 0) && !v.OverflowFloat(x)
}

func (q quantum) write(dst []byte, v reflect.Value) ([]byte, error) {
	n, err := q.steps(v)
	return binary.AppendVarint(dst, n), err
}

func (q quantum) read(src []byte, into reflect.Value) ([]byte, error) {
	n, size := binary.Varint(src)
	return src[size:], q.set(into, n)
}
