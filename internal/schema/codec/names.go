package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/description"
)

// MaxNames is the most names in one list.
const MaxNames = 1 << 14

// Names returns the codec that writes a listed name as its place in the list, and any other in full.
func Names[T ~string](list []T) *Codec {
	t := reflect.TypeFor[T]()
	if len(list) == 0 || len(list) > MaxNames {
		return failf(t, "a list has 1 to %d names, not %d", MaxNames, len(list))
	}
	n := &names[T]{list: slices.Clone(list), numbers: make(map[string]int64, len(list))}
	described := make([]description.Term, len(list))
	for i, name := range list {
		if n.numbers[string(name)] != 0 {
			return failf(t, "the name %q is listed twice", name)
		}
		n.numbers[string(name)] = int64(i + 1)
		described[i] = description.New(string(name))
	}
	return newCodec(t, description.New("names", described...), n, intPart, blobPart)
}

// names writes a number and an empty blob, or 0 and the name.
type names[T ~string] struct {
	list    []T
	numbers map[string]int64 // from 1
}

func (n *names[T]) write(dst []byte, v reflect.Value) ([]byte, error) {
	if number := n.numbers[v.String()]; number != 0 {
		return append(binary.AppendVarint(dst, number), 0), nil
	}
	return blob{raw{}}.write(append(dst, 0), v)
}

func (n *names[T]) read(src []byte, into reflect.Value) ([]byte, error) {
	number, size := binary.Varint(src)
	if number == 0 {
		return blob{raw{}}.read(src[size:], into)
	}
	inline, rest := cutBlob(src[size:])
	switch {
	case number < 0 || number > int64(len(n.list)):
		return nil, fmt.Errorf("a list of %d has no name number %d", len(n.list), number)
	case len(inline) > 0:
		return nil, fmt.Errorf("name number %d is also spelled out", number)
	}
	into.SetString(string(n.list[number-1]))
	return rest, nil
}
