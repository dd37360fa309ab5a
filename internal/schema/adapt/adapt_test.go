package adapt_test

import (
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
)

func match(local *codec.Codec, peer description.Term) (*adapt.Match, error) {
	a, err := adapt.New(infoOf(local.Description, manifest.Hints{}), infoOf(peer, manifest.Hints{}))
	if err != nil {
		return nil, err
	}
	return a.Local(manifest.Component, "c"), nil
}

func valueOf[T any](v T) reflect.Value { return reflect.ValueOf(&v).Elem() }

func byDefault[T any]() *codec.Codec { return codec.Default(reflect.TypeFor[T]()) }

// exchange checks that theirs arrives as ours, and that ours arrives as back.
func exchange[L, P any](t *testing.T, local, peer *codec.Codec, theirs P, ours L, back P) {
	t.Helper()
	m, err := match(local, peer.Description)
	require.NoError(t, err)
	adapted := m.Codec(adapt.Value, local)
	data, err := peer.Append(nil, valueOf(theirs))
	require.NoError(t, err)
	got := reflect.New(local.Type).Elem()
	require.NoError(t, adapted.Decode(data, got))
	assert.Equal(t, ours, got.Interface())

	data, err = adapted.Append(nil, valueOf(ours))
	require.NoError(t, err)
	want, err := peer.Append(nil, valueOf(back))
	require.NoError(t, err)
	assert.Equal(t, want, data)

	data, err = adapted.AppendBare(nil, valueOf(ours))
	require.NoError(t, err)
	want, err = peer.AppendBare(nil, valueOf(back))
	require.NoError(t, err)
	assert.Equal(t, want, data)
	require.NoError(t, adapted.DecodeBare(want, reflect.New(local.Type).Elem()))
}

func decimalFunc(name string) *codec.Codec {
	encode := func(dst []byte, n int) ([]byte, error) { return strconv.AppendInt(dst, int64(n), 10), nil }
	return codec.Func(name, 0, encode, func(src []byte) (int, error) { return strconv.Atoi(string(src)) })
}

func TestEveryKindOfCodecConverts(t *testing.T) {
	type (
		stick   struct{ X, Y float32 }
		stick3  struct{ Z, Y, X float64 }
		oldTree struct {
			At   map[time.Time]int8
			Kids []*oldTree
		}
		newTree struct {
			Born time.Time
			Kids []*newTree
			At   map[time.Time]int64
		}
		oldOwn struct{ N int }
		newOwn struct {
			On bool
			N  int
		}
	)
	exchange(t, byDefault[stick](), codec.Centered(reflect.TypeFor[stick3](), 1, 5), stick3{1, -1, 0}, stick{0, -1}, stick3{0, -1, 0})
	exchange(t, byDefault[stick](), codec.Bounded(reflect.TypeFor[stick3](), 2, 5, 2), stick3{5, 4, 3}, stick{3, 4}, stick3{2, 4, 3})
	exchange(t, byDefault[[4]float64](), codec.Quaternion(reflect.TypeFor[[4]float32](), 9), [4]float32{3: 1}, [4]float64{3: 1}, [4]float32{3: 1})
	exchange(t, codec.Names([]string{"b"}), codec.Names([]string{"a", "b"}), "a", "a", "a")
	exchange(t, codec.Bytes[[]byte](), byDefault[string](), "hi", []byte("hi"), "hi")
	exchange(t, byDefault[complex64](), byDefault[complex128](), 1+2i, complex64(1+2i), 1+2i)
	exchange(t, byDefault[struct{}](), byDefault[stick](), stick{1, 2}, struct{}{}, stick{})

	when := time.Unix(5, 0).UTC()
	tree := newTree{Kids: []*newTree{nil, {At: map[time.Time]int64{when: 3}}}}
	exchange(t, byDefault[oldTree](), byDefault[newTree](), tree, oldTree{Kids: []*oldTree{nil, {At: map[time.Time]int8{when: 3}}}}, tree)

	local := codec.Fieldwise(reflect.TypeFor[oldOwn](), nil, map[int]*codec.Codec{0: decimalFunc("decimal")})
	peer := codec.Fieldwise(reflect.TypeFor[newOwn](), nil, map[int]*codec.Codec{1: decimalFunc("decimal")})
	exchange(t, local, peer, newOwn{true, 12}, oldOwn{12}, newOwn{N: 12})

	asNumber := codec.Preprocess(func(s string) (int8, error) { return int8(len(s)), nil }, func(n int8) (string, error) { return "abc"[:n], nil })
	exchange(t, asNumber.Around(byDefault[int8]()), byDefault[uint32](), uint32(2), "ab", 2)
}

func TestWhatCannotBeConvertedIsRefusedByName(t *testing.T) {
	type (
		text   struct{ Items []struct{ Count string } }
		number struct{ Items []struct{ Count int32 } }
	)
	for want, pair := range map[string][2]*codec.Codec{
		`component "c", at Items[].Count: "string" here, "int32" at the peer`: {byDefault[text](), byDefault[number]()},
		`"func(one, 0, int)" here, "func(two, 0, int)" at the peer`:           {decimalFunc("one"), decimalFunc("two")},
		`"array of 2" here, "array of 3" at the peer`:                         {byDefault[[2]int8](), byDefault[[3]int8]()},
	} {
		_, err := match(pair[0], pair[1].Description)
		require.ErrorIs(t, err, handshake.ErrMismatch)
		assert.ErrorContains(t, err, want)
	}
	_, err := match(byDefault[int8](), description.New("later"))
	assert.ErrorContains(t, err, "not a description that this version can use")
}

func TestAWriteLeavesAloneWhatItDoesNotKnow(t *testing.T) {
	type (
		oldBag struct {
			Gold  int32
			Items []struct{ ID int8 }
		}
		newItem struct{ ID, Wear int8 }
		newBag  struct {
			Items      []newItem
			Gems, Gold int32
		}
		oldHero struct{ Bag oldBag }
		newHero struct {
			Level int8
			Bag   newBag
		}
	)
	local, peer := byDefault[oldHero](), byDefault[newHero]()
	m, err := match(local, peer.Description)
	require.NoError(t, err)
	units, err := m.Units(local)
	require.NoError(t, err)
	require.Len(t, units, 2)
	assert.Equal(t, []int{adapt.NotHere, 0}, []int{units[0].Local, units[1].Local})

	held, err := peer.Append(nil, valueOf(newHero{9, newBag{[]newItem{{1, 2}}, 3, 4}}))
	require.NoError(t, err)
	base := codec.Encoded{{Data: string(held)}}
	ours := oldHero{oldBag{50, []struct{ ID int8 }{{1}}}}
	data, err := units[1].Codec.AppendOver(nil, base, valueOf(ours))
	require.NoError(t, err)
	bag, err := peer.Select(2)
	require.NoError(t, err)
	got := valueOf(newHero{})
	require.NoError(t, bag.Decode(data, got))
	assert.Equal(t, newHero{Bag: newBag{[]newItem{{1, 2}}, 3, 50}}, got.Interface())

	ours.Bag.Items[0].ID = 7
	_, err = units[1].Codec.AppendOver(nil, base, valueOf(ours))
	require.ErrorIs(t, err, codec.ErrUnknownFields)
}

func TestAHugeTypeThatOnlyThePeerHasCannotStallAWrite(t *testing.T) {
	huge := description.New("empty")
	for range 3 {
		huge = description.New("array", description.Int(10_000), huge)
	}
	local := byDefault[struct{ A int8 }]()
	m, err := match(local, description.New("struct", description.New("Huge", huge)))
	require.NoError(t, err)
	_, err = m.Codec(adapt.Value, local).Append(nil, reflect.New(local.Type).Elem())
	require.ErrorContains(t, err, "elements that this one lacks")
}
