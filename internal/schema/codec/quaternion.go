package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
)

// The bits that each of a quaternion's three smaller numbers may take. With fewer, rounding could
// leave no room for the fourth.
const (
	MinQuaternionBits = 4
	MaxQuaternionBits = 20
)

// unitTolerance is how far a quaternion's length may be from 1. It allows for the drift of
// repeated multiplication, and catches a value that was never set.
const unitTolerance = 0.01

var errNotUnit = errors.New("the bits are not a unit quaternion")

// Quaternion returns the codec that writes a unit quaternion as its three smallest numbers.
func Quaternion(t reflect.Type, bits int) *Codec {
	if bits < MinQuaternionBits || bits > MaxQuaternionBits {
		return failf(t, "a quaternion's numbers take %d to %d bits, not %d", MinQuaternionBits, MaxQuaternionBits, bits)
	}
	p, err := dialect{numbersOnly: true}.plan(t)
	if err != nil {
		return Failed(t, err)
	}
	count := 0
	err = p.eachNumber(reflect.New(t).Elem(), func(v reflect.Value) error {
		count++
		if !v.CanFloat() {
			return fmt.Errorf("%s is not a float", v.Type())
		}
		return nil
	})
	switch {
	case err != nil:
		return Failed(t, err)
	case count != 4:
		return failf(t, "a quaternion has 4 floats, and %s has %d", t, count)
	}
	described := description.New("quaternion", description.Int(bits), p.description)
	return newCodec(t, described, &quaternion{p, bits}, fixed((2+3*bits+7)/8))
}

// quaternion leaves out the largest number, which the others imply. They lie within ±1/√2.
type quaternion struct {
	plan *plan
	bits int
}

// middle returns the code of zero. The highest code is unused, so that zero is exact.
func (q *quaternion) middle() float64 { return float64(int(1)<<(q.bits-1) - 1) }

func (q *quaternion) write(dst []byte, v reflect.Value) ([]byte, error) {
	var x [4]float64
	n := 0
	largest := 0
	squares := 0.0
	err := q.plan.eachNumber(v, func(v reflect.Value) error {
		x[n] = v.Float()
		if !(math.Abs(x[n]) <= 1+unitTolerance) {
			return fmt.Errorf("%v is outside -1 to 1", x[n])
		}
		if math.Abs(x[n]) > math.Abs(x[largest]) {
			largest = n
		}
		squares += float64(x[n] * x[n])
		n++
		return nil
	})
	if err != nil {
		return nil, err
	}
	length := math.Sqrt(squares)
	if math.Abs(length-1) > unitTolerance {
		return nil, fmt.Errorf("the quaternion's length is %v, not 1", length)
	}
	// A quaternion and its negative are one rotation, so the largest needs no sign.
	scale := math.Copysign(math.Sqrt2*q.middle()/length, x[largest])
	w := bitWriter{dst: dst}
	w.put(uint64(largest), 2)
	for i := range x {
		if i != largest {
			w.put(uint64(math.Round(x[i]*scale)+q.middle()), q.bits)
		}
	}
	return w.finish(), nil
}

func (q *quaternion) read(src []byte, into reflect.Value) ([]byte, error) {
	var x [4]float64
	r := bitReader{src: src}
	largest := int(r.take(2))
	squares := 0.0
	for i := range x {
		if i == largest {
			continue
		}
		steps := float64(r.take(q.bits)) - q.middle()
		x[i] = steps / (math.Sqrt2 * q.middle())
		squares += float64(x[i] * x[i])
		if steps > q.middle() || squares > 1 {
			return nil, errNotUnit
		}
	}
	x[largest] = math.Sqrt(1 - squares)
	n := 0
	_ = q.plan.eachNumber(into, func(v reflect.Value) error { // the visitor cannot fail
		v.SetFloat(x[n])
		n++
		return nil
	})
	return r.finish()
}
