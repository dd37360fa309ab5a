package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
)

// MaxBoundedBits is the most bits that one bounded number may take.
const MaxBoundedBits = 32

var errPadding = errors.New("the bits after the value are not zero")

// Bounded returns the codec that writes each number in t, all from lo to hi, in the given number
// of bits, with no gaps between them.
func Bounded(t reflect.Type, lo, hi float64, bits int) *Codec {
	return bounds{lo: lo, hi: hi, bits: bits}.checked(t)
}

// Centered is Bounded from -limit to limit, with the highest code unused so that zero has one.
func Centered(t reflect.Type, limit float64, bits int) *Codec {
	return centeredOn(limit, bits).checked(t)
}

func centeredOn(limit float64, bits int) bounds {
	return bounds{lo: -limit, hi: limit, bits: bits, centered: true}
}

// bounds is the range of a bounded number, and the bits that it takes.
type bounds struct {
	lo, hi   float64
	bits     int
	centered bool // lo is -hi, and the middle code is zero
}

// checked is codec, for a range and a number of bits that may be unusable.
func (b bounds) checked(t reflect.Type) *Codec {
	switch {
	case !(b.lo < b.hi) || math.IsInf(b.hi-b.lo, 0):
		return failf(t, "%v to %v is not a finite range", b.lo, b.hi)
	case b.centered && (b.bits < 2 || b.bits > MaxBoundedBits):
		return failf(t, "a centered number takes 2 to %d bits, not %d", MaxBoundedBits, b.bits)
	case b.bits < 1 || b.bits > MaxBoundedBits:
		return failf(t, "a bounded number takes 1 to %d bits, not %d", MaxBoundedBits, b.bits)
	}
	return b.codec(t)
}

func (b bounds) describe(numbers description.Term) description.Term {
	if b.centered {
		return description.New("centered", description.Float(b.hi), description.Int(b.bits), numbers)
	}
	return description.New("bounded", description.Float(b.lo), description.Float(b.hi), description.Int(b.bits), numbers)
}

func (b bounds) codec(t reflect.Type) *Codec {
	if t.Size() == 0 {
		return empty(t)
	}
	p, err := dialect{numbersOnly: true}.plan(t)
	count := 0
	if err == nil {
		count, err = b.count(p)
	}
	var c *Codec
	switch {
	case err != nil:
		c = Failed(t, err)
	case count == 0:
		c = failf(t, "%s has no number to bound", t)
	default:
		c = newCodec(t, b.describe(p.description), &bounded{b, p}, fixed((count*b.bits+7)/8))
	}
	if t.Kind() == reflect.Struct {
		c.rule = b.codec
	}
	return c
}

// top returns the highest code.
func (b bounds) top() float64 { return float64(uint64(1)<<b.bits - 1) }

// middle returns the code of a centered zero.
func (b bounds) middle() float64 { return float64(uint64(1)<<(b.bits-1) - 1) }

// count returns how many numbers p has, and checks that the range suits each.
func (b bounds) count(p *plan) (int, error) {
	switch p.form {
	case formArray:
		n, err := b.count(p.elem)
		return n * p.typ.Len(), err
	case formStruct:
		total := 0
		for _, f := range p.fields {
			n, err := b.count(f.plan)
			if err != nil {
				return 0, inField(f.name, err)
			}
			total += n
		}
		return total, nil
	default:
		return 1, b.suit(reflect.New(p.typ).Elem())
	}
}

// suit checks that every number in the range can be held by v and, if whole, told apart.
func (b bounds) suit(v reflect.Value) error {
	switch {
	case v.CanFloat():
		if v.OverflowFloat(b.lo) || v.OverflowFloat(b.hi) {
			return fmt.Errorf("%v to %v is out of range for %s", b.lo, b.hi, v.Kind())
		}
		return nil
	case b.lo != math.Trunc(b.lo) || b.hi != math.Trunc(b.hi) || max(-b.lo, b.hi) >= maxSteps:
		return fmt.Errorf("the bounds of an integer are whole and below 2^53, unlike %v and %v", b.lo, b.hi)
	case b.hi-b.lo > b.top():
		return fmt.Errorf("the integers from %v to %v do not fit %d bits", b.lo, b.hi, b.bits)
	}
	return errors.Join(setInt(v, int64(b.lo)), setInt(v, int64(b.hi)))
}

// code returns the number that stands for v on the wire.
func (b bounds) code(v reflect.Value) (uint64, error) {
	var x float64
	lo, hi := b.lo, b.hi
	switch {
	case v.CanInt():
		x = float64(v.Int())
	case v.CanUint():
		x = float64(v.Uint())
	case v.Kind() == reflect.Float32:
		// float32(0.1) is above 0.1, yet it is what a game means by that bound.
		x, lo, hi = v.Float(), float64(float32(lo)), float64(float32(hi))
	default:
		x = v.Float()
	}
	if !(lo <= x && x <= hi) {
		return 0, fmt.Errorf("%v is outside %v to %v", x, b.lo, b.hi)
	}
	if !v.CanFloat() {
		return uint64(x - lo), nil
	}
	if b.centered {
		return uint64(math.Round(min(max(x/hi, -1), 1)*b.middle()) + b.middle()), nil
	}
	return uint64(math.Round(min(max((x-b.lo)/(b.hi-b.lo), 0), 1) * b.top())), nil
}

// set stores in v the number that a code stands for.
func (b bounds) set(v reflect.Value, code uint64) error {
	if v.CanFloat() && b.centered {
		steps := float64(code) - b.middle()
		if steps > b.middle() {
			return fmt.Errorf("the code %d stands for no number", code)
		}
		v.SetFloat(steps / b.middle() * b.hi)
		return nil
	}
	if v.CanFloat() {
		// The conversion forbids a fused multiply-add, which would differ between platforms.
		x := b.lo + float64(float64(code)/b.top()*(b.hi-b.lo))
		if x > b.hi || float64(code) == b.top() {
			x = b.hi
		}
		v.SetFloat(x)
		return nil
	}
	n := int64(b.lo) + int64(code)
	if n > int64(b.hi) {
		return fmt.Errorf("%d is outside %v to %v", n, b.lo, b.hi)
	}
	return setInt(v, n)
}

// bounded is the coder that Bounded makes.
type bounded struct {
	bounds
	plan *plan
}

func (b *bounded) write(dst []byte, v reflect.Value) ([]byte, error) {
	w := bitWriter{dst: dst}
	err := b.plan.eachNumber(v, func(v reflect.Value) error {
		code, err := b.code(v)
		w.put(code, b.bits)
		return err
	})
	return w.finish(), err
}

func (b *bounded) read(src []byte, into reflect.Value) ([]byte, error) {
	r := bitReader{src: src}
	if err := b.plan.eachNumber(into, func(v reflect.Value) error { return b.set(v, r.take(b.bits)) }); err != nil {
		return nil, err
	}
	return r.finish()
}

// eachNumber visits the numbers of v in order. The plan has only numbers, arrays and structs.
func (p *plan) eachNumber(v reflect.Value, visit func(reflect.Value) error) error {
	switch p.form {
	case formArray:
		for i := range v.Len() {
			if err := p.elem.eachNumber(v.Index(i), visit); err != nil {
				return inElement(i, err)
			}
		}
	case formStruct:
		for _, f := range p.fields {
			if err := f.plan.eachNumber(v.Field(f.index), visit); err != nil {
				return inField(f.name, err)
			}
		}
	default:
		return visit(v)
	}
	return nil
}
