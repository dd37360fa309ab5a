package codec

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

func TestPackedMatchesEncodingBinary(t *testing.T) {
	type mixed struct {
		A int8
		B int64
		C [2]unit
		D complex64
		E [3]uint16
	}
	v := mixed{-1, -2, [2]unit{{true, 3, vec{4, 5, 6}}, {false, 7, vec{8, 9, 10}}}, 11 + 12i, [3]uint16{13, 14, 15}}
	want, err := binary.Append(nil, binary.LittleEndian, v)
	require.NoError(t, err)
	got, err := encode(Packed(of[mixed]()), v)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, v, roundTrip(t, Packed(of[mixed]()), v))
}

func TestSwappedReversesEachWord(t *testing.T) {
	v, back := complex64(1+2i), complex64(0)
	native, _ := memory{}.write(nil, reflect.ValueOf(&v).Elem())
	got, err := swapped{4}.write([]byte{9}, reflect.ValueOf(&v).Elem())
	require.NoError(t, err)
	slices.Reverse(native[:4])
	slices.Reverse(native[4:])
	assert.Equal(t, append([]byte{9}, native...), got)

	_, err = swapped{4}.read(got[1:], reflect.ValueOf(&back).Elem())
	require.NoError(t, err)
	assert.Equal(t, v, back)
}

func TestOnlyGaplessNumbersAreFlat(t *testing.T) {
	type kept struct {
		A uint32
		B uint32 `msgpack:"-"`
	}
	for typ, flat := range map[reflect.Type]bool{
		of[vec](): littleEndian, of[[4]vec](): littleEndian, of[struct{}](): true,
		of[bool](): false, of[kept](): false, of[struct {
			A uint8
			B uint16
		}](): false,
	} {
		c := Packed(typ)
		assert.Equal(t, flat, c.Flat, typ)
		assert.True(t, c.Total, typ)
	}
	assert.Equal(t, kept{A: 1}, roundTrip(t, Default(of[kept]()), kept{1, 2}))
}

func TestPackedRefusesABadBool(t *testing.T) {
	_, err := decode[unit](Packed(of[unit]()), bytes.Repeat([]byte{2}, 15))
	require.EqualError(t, err, "field Alive: 2 is not a bool")
}

func TestLayoutHasAPartPerNumberUntilThereAreMany(t *testing.T) {
	type chunk struct {
		X, Y  int32
		Cells [4096]uint16
	}
	assert.Equal(t, wire.Layout{fixed(1), fixed(2), fixed(4), fixed(4), fixed(4)}, Packed(of[unit]()).Layout)
	assert.Len(t, Packed(of[[64]byte]()).Layout, 64)
	assert.Equal(t, append(slices.Repeat(wire.Layout{fixed(2)}, 32), fixed(1)), Packed(of[[65]byte]()).Layout)

	layout := Packed(of[chunk]()).Layout
	assert.Equal(t, wire.Layout{fixed(4), fixed(4), fixed(512)}, layout[:3])
	assert.Len(t, layout, 18)
	assert.Equal(t, 8+8192, layout.Size())
}
