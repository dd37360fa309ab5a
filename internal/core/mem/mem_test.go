package mem_test

import (
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/core/mem"
)

// sample has no padding, so its memory is what encoding/binary writes.
type sample struct {
	A float64
	B [2]int16
	C uint16
	D bool
	E int8
}

func safe(t *testing.T, v any) []byte {
	t.Helper()
	b, err := binary.Append(nil, binary.NativeEndian, v)
	require.NoError(t, err)
	return b
}

func TestBytesMatchEncodingBinary(t *testing.T) {
	values := []sample{{1.5, [2]int16{-2, 3}, 0xABCD, true, -5}, {A: -1e300, E: 7}}
	require.Equal(t, binary.Size(sample{}), mem.Size[sample]())
	require.Equal(t, safe(t, values[0]), mem.Bytes(&values[0]))
	require.Equal(t, safe(t, values), mem.SliceBytes(values))
	require.Equal(t, safe(t, values[1]), mem.ValueBytes(reflect.ValueOf(values).Index(1)))
}

func TestWritingTheBytesWritesOnlyThatValue(t *testing.T) {
	want, got := sample{2.25, [2]int16{4, -4}, 9, true, 1}, make([]sample, 3)
	copy(mem.Bytes(&got[1]), safe(t, []sample{want, want}))
	require.Equal(t, []sample{{}, want, {}}, got)
}

func TestNothingHasNoBytes(t *testing.T) {
	require.Empty(t, mem.Bytes(&struct{}{}))
	require.Empty(t, mem.SliceBytes[sample](nil))
}
