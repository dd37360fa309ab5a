package schema_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

type private struct{ n int32 }

var (
	pos    = ecs.NewComponent[Vec2]("pos")
	tag    = ecs.NewTag("tag")
	packed = schema.Serdes(serdes.Packed[Vec2]())
	toX    = schema.Preprocessor(serdes.Preprocess(
		func(v Vec2) (float32, error) { return v.X, nil },
		func(x float32) (Vec2, error) { return Vec2{X: x}, nil }))
)

func share[T any](options ...schema.Option) schema.Entry {
	return schema.Share(ecs.NewComponent[T]("c"), options...)
}

func requireRefused(t *testing.T, sentinel error, cases map[string]schema.Entry) {
	t.Helper()
	for want, entry := range cases {
		s, err := schema.New(entry)
		require.ErrorIs(t, err, sentinel, want)
		require.ErrorContains(t, err, want)
		assert.Nil(t, s)
	}
}

func TestNewRefusesBadIDsAndOptions(t *testing.T) {
	requireRefused(t, schema.ErrInvalid, map[string]schema.Entry{
		"the zero Entry":          {},
		"the id is nil or zero":   schema.Share(nil),
		"is nil or zero":          schema.Share(ecs.Tag{}),
		"has no name":             schema.Share(ecs.NewTag("")),
		"too large":               schema.Share(ecs.NewTag(strings.Repeat("x", manifest.MaxWord+1))),
		"follows its relation":    schema.Share(pairs.ChildOf.To(ecs.NewWorld().Spawn())),
		`"pos": option 1 is nil`:  schema.Share(pos, schema.Once, nil),
		"both reliable and once":  schema.Share(pos, schema.Reliable, schema.Once),
		"Mode(9) is not a mode":   schema.Share(pos, schema.Mode(9)),
		"cannot be unreliable":    schema.Share(tag, schema.Unreliable),
		"cannot be acked":         schema.Share(tag, schema.Acked),
		"no baseline for Delta":   schema.Share(pos, schema.Delta, schema.Unreliable),
		"no baseline":             schema.Share(pos, schema.Unreliable, schema.Field("X", schema.Delta)),
		"two codecs":              schema.Share(pos, packed, packed),
		"two preprocessors":       schema.Share(pos, toX, toX),
		"the codec is nil":        schema.Share(pos, schema.Serdes(nil)),
		"codec is nil or zero":    schema.Share(pos, schema.Serdes((*serdes.Codec[Vec2])(nil))),
		"the preprocessor is nil": schema.Share(pos, schema.Preprocessor(nil)),
		"lacks a function":        schema.Share(pos, schema.Preprocessor(serdes.Preprocess[Vec2, int](nil, nil))),
		`"pos": its ceiling`:      schema.Share(pos, schema.To(nil)),
		"field X: its ceiling":    schema.Share(pos, schema.Field("X", schema.To(filter.NewGraph().Node(filter.All)))),
		"has no field Z":          schema.Share(pos, schema.Field("Z", schema.Delta)),
		"for the whole value":     schema.Share(pos, schema.Field("X", schema.Once)),
		"int is not a struct":     share[int](schema.Field("X", schema.Delta)),
		"embedded Vec2":           share[struct{ Vec2 }](schema.Field("X", schema.Delta)),
		"field n is unexported":   share[private](schema.Field("n", schema.Delta)),
	})
}

func TestNewRefusesCodecsThatDoNotFit(t *testing.T) {
	hidden := schema.Field("X", schema.To(filter.Owner))
	rounded := schema.Field("X", schema.Serdes(serdes.Quantized[float32](1)))
	type quat struct{ X, Y, Z, W float32 }
	requireRefused(t, schema.ErrCodec, map[string]schema.Entry{
		`"c": field n: it is unexported`:  share[private](),
		"field V: an interface":           share[struct{ V any }](),
		"the step -1":                     schema.Share(pos, schema.Delta, schema.Serdes(serdes.Quantized[Vec2](-1))),
		"field X: the step 0":             schema.Share(pos, schema.Field("X", schema.Serdes(serdes.Quantized[float32](0)))),
		"the value to encode is int":      share[int](packed),
		"the value to encode is float32":  schema.Share(pos, toX, packed),
		"but the value is int":            share[int](toX),
		"but the field is float32":        schema.Share(pos, schema.Field("X", packed)),
		"no field can have its own codec": schema.Share(pos, toX, rounded),
		"field X cannot have a ceiling":   schema.Share(pos, toX, hidden),
		"cannot reach one field":          share[quat](schema.Serdes(serdes.Quaternion[quat](10)), rounded),
	})
}

func TestNewAccepts(t *testing.T) {
	type loose struct {
		When  time.Time
		Extra any
	}
	unwrap := serdes.Preprocess(
		func(p private) (int32, error) { return p.n, nil },
		func(n int32) (private, error) { return private{n}, nil })
	for _, entry := range []schema.Entry{
		schema.Share(&pos, schema.Once, schema.Once, schema.Mode(0)),
		schema.Share(tag, schema.Reliable, schema.Delta),
		schema.Share(pos, schema.To(filter.AnyOf(filter.OwnerGroup, filter.Parent, filter.Alias(1), filter.Group("red")))),
		share[time.Time](schema.Delta),
		share[private](schema.Preprocessor(unwrap)),
		share[loose](schema.Serdes(serdes.Msgpack[loose]())),
		share[loose](schema.Field("Extra", schema.Serdes(serdes.Msgpack[any]()))),
	} {
		_, err := schema.New(entry)
		require.NoError(t, err)
	}
}

func TestNewListsEveryFault(t *testing.T) {
	entries := []schema.Entry{schema.Share(pos), share[private](), schema.Share(nil), schema.Share(ecs.NewTag("pos"))}
	_, err := schema.New(entries...)
	require.ErrorIs(t, err, schema.ErrDuplicate)
	require.ErrorIs(t, err, schema.ErrCodec)
	require.ErrorIs(t, err, schema.ErrInvalid)
	assert.PanicsWithError(t, err.Error(), func() { schema.Must(entries...) })
}
