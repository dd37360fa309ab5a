package codec

import (
	"fmt"
	"math"
	"reflect"
)

// setScalar stores a verbatim bool, number or string in v, unless it does not fit. Nil leaves v alone.
//
// An integer must arrive exactly, and so must a float that becomes one. A float64 is rounded to a float32.
func setScalar(v reflect.Value, value any) error {
	switch x := value.(type) {
	case nil:
		return nil
	case bool:
		if v.Kind() == reflect.Bool {
			v.SetBool(x)
			return nil
		}
	case int64:
		if v.CanFloat() {
			return setWhole(v, x < 0, uint64(x))
		}
		return setInt(v, x)
	case uint64:
		if v.CanFloat() {
			return setWhole(v, false, x)
		}
		return setUint(v, x)
	case float32:
		return setFloat(v, float64(x))
	case float64:
		return setFloat(v, x)
	case string:
		return setContent(v, []byte(x))
	case []byte:
		return setContent(v, x)
	case []any:
		if v.CanComplex() && len(x) == 2 {
			return setComplex(v, x)
		}
	}
	return fmt.Errorf("a %T is no %s", value, v.Kind())
}

// setWhole stores an integer in a float. If it is negative, bits is its two's complement.
func setWhole(v reflect.Value, negative bool, bits uint64) error {
	sign := 1.0
	if negative {
		sign = -1
		bits = -bits
	}
	v.SetFloat(sign * float64(bits))
	if held := math.Abs(v.Float()); held >= 1<<64 || uint64(held) != bits {
		return fmt.Errorf("a %s cannot hold the integer %d exactly", v.Kind(), bits)
	}
	return nil
}

func setFloat(v reflect.Value, x float64) error {
	switch {
	case v.CanFloat() && !v.OverflowFloat(x):
		v.SetFloat(x)
		return nil
	case v.CanFloat(), x != math.Trunc(x), x < math.MinInt64, x >= 1<<64:
		return fmt.Errorf("%v does not fit %s", x, v.Kind())
	case x < 0:
		return setInt(v, int64(x))
	}
	return setUint(v, uint64(x))
}

func setComplex(v reflect.Value, parts []any) error {
	re, _ := parts[0].(float64)
	im, _ := parts[1].(float64)
	if v.OverflowComplex(complex(re, im)) {
		return fmt.Errorf("%v does not fit %s", complex(re, im), v.Kind())
	}
	v.SetComplex(complex(re, im))
	return nil
}

// setContent stores content, which it keeps, in a string or a byte slice.
func setContent(v reflect.Value, content []byte) error {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(string(content))
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes(content)
	default:
		return fmt.Errorf("a string is no %s", v.Kind())
	}
	return nil
}

// verbatimScalar is the reverse of setScalar. Text becomes bytes.
func verbatimScalar(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.String:
		return []byte(v.String())
	case v.Kind() != reflect.Slice:
		return plain(v)
	case v.IsNil():
		return nil
	}
	return v.Bytes()
}
