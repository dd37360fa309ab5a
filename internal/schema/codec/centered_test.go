package codec

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCenteredKeepsZeroAndBothEndsExact(t *testing.T) {
	for bits := 2; bits <= MaxBoundedBits; bits++ {
		sent, got := [3]float32{-0.7, 0, 0.7}, [3]float32{}
		c := Centered(reflect.TypeOf(sent), 0.7, bits)
		data, err := c.Append(nil, reflect.ValueOf(&sent).Elem())
		require.NoError(t, err)
		require.NoError(t, c.Decode(data, reflect.ValueOf(&got).Elem()))
		assert.Equal(t, sent, got)

		rebuilt, err := new(Rebuilder).Rebuild(c.Description)
		require.NoError(t, err)
		shown, err := rebuilt.Show(Encoded{{Data: string(data)}})
		require.NoError(t, err)
		assert.Equal(t, []any{sent[0], sent[1], sent[2]}, shown)
	}
}

func TestCenteredRefusesWhatItCannotHold(t *testing.T) {
	x := 0.5
	v := reflect.ValueOf(&x).Elem()
	c := Centered(v.Type(), 1, 8)
	data, err := c.Append(nil, v)
	require.NoError(t, err)
	assert.Equal(t, []byte{127 + 64}, data)
	require.ErrorContains(t, c.Decode([]byte{255}, v), "no number")
	x = 1.01
	_, err = c.Append(nil, v)
	require.ErrorContains(t, err, "outside -1 to 1")
	require.ErrorContains(t, Centered(v.Type(), 1, 1).Err(), "2 to 32 bits")
	require.ErrorContains(t, Centered(v.Type(), 0, 8).Err(), "not a finite range")
}
