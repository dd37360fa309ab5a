package codec

import (
	"errors"
	"fmt"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

var (
	errTruncated = errors.New("the msgpack value is truncated")
	errTrailing  = errors.New("bytes follow the msgpack value")
)

// class is a family of msgpack's formats.
type class uint8

const (
	classNil class = iota
	classBool
	classUint
	classInt
	classFloat32
	classFloat64
	classString
	classBytes
	classExtension
	classArray
	classMap
)

func (c class) String() string {
	return [...]string{
		"nil", "a bool", "an integer", "an integer", "a float32", "a float64",
		"a string", "bytes", "an extension", "an array", "a map",
	}[c]
}

// token is a scalar, or the header of an array or map.
type token struct {
	class   class
	n       uint64 // a number's bits, sign-extended; a bool as 0 or 1; a count of elements or entries
	content []byte // of a string or bytes; of an extension, with its type first
}

func (t token) unexpected(want string) error {
	return fmt.Errorf("found %s in place of %s", t.class, want)
}

// children returns how many values follow the token and belong to it.
func (t token) children() uint64 {
	switch t.class {
	case classArray:
		return t.n
	case classMap:
		return 2 * t.n
	default:
		return 0
	}
}

// format returns a first byte's class, and either the number that the byte holds or the width of
// the big-endian number that follows it.
func format(c byte) (_ class, n uint64, width int, ok bool) {
	switch {
	case c <= msgpcode.PosFixedNumHigh:
		return classUint, uint64(c), 0, true
	case c >= msgpcode.NegFixedNumLow:
		return classInt, uint64(int8(c)), 0, true
	case c <= msgpcode.FixedMapHigh:
		return classMap, uint64(c & msgpcode.FixedMapMask), 0, true
	case c <= msgpcode.FixedArrayHigh:
		return classArray, uint64(c & msgpcode.FixedArrayMask), 0, true
	case c <= msgpcode.FixedStrHigh:
		return classString, uint64(c & msgpcode.FixedStrMask), 0, true
	case c == msgpcode.Nil:
		return classNil, 0, 0, true
	case c < msgpcode.False: // the one byte that msgpack never uses
		return 0, 0, 0, false
	case c <= msgpcode.True:
		return classBool, uint64(c - msgpcode.False), 0, true
	case c <= msgpcode.Bin32:
		return classBytes, 0, 1 << (c - msgpcode.Bin8), true
	case c <= msgpcode.Ext32:
		return classExtension, 0, 1 << (c - msgpcode.Ext8), true
	case c == msgpcode.Float:
		return classFloat32, 0, 4, true
	case c == msgpcode.Double:
		return classFloat64, 0, 8, true
	case c <= msgpcode.Uint64:
		return classUint, 0, 1 << (c - msgpcode.Uint8), true
	case c <= msgpcode.Int64:
		return classInt, 0, 1 << (c - msgpcode.Int8), true
	case c <= msgpcode.FixExt16:
		return classExtension, 1 << (c - msgpcode.FixExt1), 0, true
	case c <= msgpcode.Str32:
		return classString, 0, 1 << (c - msgpcode.Str8), true
	case c <= msgpcode.Array32:
		return classArray, 0, 2 << (c - msgpcode.Array16), true
	default:
		return classMap, 0, 2 << (c - msgpcode.Map16), true
	}
}

// nextToken takes one token from src. The guard and the decoder share it, so they cannot disagree.
func nextToken(src []byte) (tok token, rest []byte, err error) {
	if len(src) == 0 {
		return token{}, nil, errTruncated
	}
	kind, n, width, ok := format(src[0])
	switch {
	case !ok:
		return token{}, nil, fmt.Errorf("%#x starts no msgpack value", src[0])
	case width >= len(src):
		return token{}, nil, errTruncated
	}
	for _, b := range src[1 : 1+width] {
		n = n<<8 | uint64(b)
	}
	tok = token{class: kind, n: n}
	rest = src[1+width:]
	switch kind {
	case classInt:
		if shift := 64 - 8*width; width > 0 {
			tok.n = uint64(int64(n<<shift) >> shift)
		}
	case classString, classBytes, classExtension:
		if kind == classExtension {
			n++
		}
		if n > uint64(len(rest)) {
			return token{}, nil, errTruncated
		}
		tok.content, rest = rest[:n], rest[n:]
	default:
		if tok.children() > uint64(len(rest)) {
			return token{}, nil, errTruncated
		}
	}
	return tok, rest, nil
}

// skip returns what follows the value at the start of src, which may nest depth levels deep.
func skip(src []byte, depth int) ([]byte, error) {
	tok, src, err := nextToken(src)
	if err != nil {
		return nil, err
	}
	if tok.children() > 0 && depth == 0 {
		return nil, errTooDeep
	}
	for range tok.children() {
		if src, err = skip(src, depth-1); err != nil {
			return nil, err
		}
	}
	return src, nil
}

// guard checks, without allocating, that src is exactly one msgpack value of that depth. After
// it every count and length in src is backed by bytes.
func guard(src []byte, depth int) error {
	rest, err := skip(src, depth)
	if err == nil && len(rest) > 0 {
		return errTrailing
	}
	return err
}
