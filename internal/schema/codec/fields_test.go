package codec

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

func TestSelectTouchesOnlyItsFields(t *testing.T) {
	for _, c := range []*Codec{
		Packed(of[vec]()), Msgpack(of[vec]()), Quantized(of[vec](), 1),
		Bounded(of[vec](), 0, 15, 4), Fieldwise(of[vec](), nil, nil),
	} {
		require.Equal(t, uint64(0b111), c.Fields())
		outer, err := c.Select(0b101)
		require.NoError(t, err)
		assert.False(t, outer.Flat)

		a, err := encode(outer, vec{1, 2, 3})
		require.NoError(t, err)
		b, err := encode(outer, vec{1, 9, 3})
		require.NoError(t, err)
		assert.Equal(t, a, b, "a change of the hidden field does not show")

		into := vec{Y: 7}
		require.NoError(t, outer.Decode(a, reflect.ValueOf(&into).Elem()))
		assert.Equal(t, vec{1, 7, 3}, into)

		none, err := c.Select(0)
		require.NoError(t, err)
		assert.Empty(t, none.Layout)
		assert.Equal(t, vec{}, roundTrip(t, none, vec{1, 2, 3}))

		all, err := c.Select(c.Fields())
		require.NoError(t, err)
		assert.Same(t, c, all)
		_, err = c.Select(0b1000)
		require.ErrorContains(t, err, "does not have")
	}
}

func TestOpaqueCodecsCannotSelect(t *testing.T) {
	same := func(v vec) (vec, error) { return v, nil }
	for _, c := range []*Codec{
		reversed(0), Default(of[time.Time]()), Default(of[[3]float32]()),
		Quaternion(of[quat](), 10), Preprocess(same, same).Around(Packed(of[vec]())),
	} {
		assert.Zero(t, c.Fields())
		_, err := c.Select(0)
		require.ErrorContains(t, err, "as a whole")
		assert.Same(t, c, Fieldwise(c.Type, c, nil))
		require.ErrorContains(t, Fieldwise(c.Type, c, map[int]*Codec{0: c}).Err(), "as a whole")
	}
}

func TestTheLastBitSelectsAllLaterFields(t *testing.T) {
	fields := make([]reflect.StructField, 70)
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: of[uint8]()}
	}
	c := Packed(reflect.StructOf(fields))
	assert.Equal(t, uint64(math.MaxUint64), c.Fields())
	tail, err := c.Select(1<<63 | 1)
	require.NoError(t, err)
	assert.Equal(t, 1+7, tail.Layout.Size())
}

func TestFieldwiseTakesOwnCodecThenRuleThenDefault(t *testing.T) {
	c := Fieldwise(of[hero](), Quantized(of[hero](), 0.5), map[int]*Codec{0: reversed(2)})
	assert.Equal(t, wire.Layout{fixed(2), blobPart, intPart, intPart, intPart, blobPart}, c.Layout)
	v := hero{"ab", 3, vec{1, 2.5, 3}, map[string]uint8{"ax": 1}}
	assert.Equal(t, v, roundTrip(t, c, v))

	name, err := c.Select(1)
	require.NoError(t, err)
	assert.Equal(t, wire.Layout{fixed(2)}, name.Layout, "a selection keeps the field's own codec")
}

func TestAFieldCodecRescuesAFieldThatTheRuleRefuses(t *testing.T) {
	type loose struct {
		N     int32
		Extra any
	}
	require.ErrorContains(t, Fieldwise(of[loose](), nil, nil).Err(), "field Extra")
	c := Fieldwise(of[loose](), nil, map[int]*Codec{1: Msgpack(anyType)})
	assert.Equal(t, loose{1, "x"}, roundTrip(t, c, loose{1, "x"}))
}
