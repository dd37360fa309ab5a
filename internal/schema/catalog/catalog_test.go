package catalog_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

type stats struct{ HP, Gold int32 }

var (
	score  = ecs.NewComponent[int32]("score")
	hero   = ecs.NewComponent[stats]("hero")
	apples = ecs.NewTag("apples")
	eats   = pairs.NewRelation[int32]("eats")

	toByte = serdes.Preprocess(
		func(n int32) (uint8, error) { return uint8(n), nil },
		func(n uint8) (int32, error) { return int32(n), nil })
	negate = serdes.Preprocess(
		func(n int32) (int32, error) { return -n, nil },
		func(n int32) (int32, error) { return -n, nil })
)

func newCatalog(entries ...schema.Entry) *catalog.Catalog {
	return catalog.New(schema.Must(entries...))
}

func entry(c *catalog.Catalog, id ecs.ID) *catalog.Entry { return c.Find(store.KeyOf(id).Def) }

// one returns the bytes of the value 1, which show which codec and preprocessor id has.
func one(t *testing.T, c *catalog.Catalog, id ecs.ID) []byte {
	t.Helper()
	v := int32(1)
	data, err := entry(c, id).Codec.Append(nil, reflect.ValueOf(&v).Elem())
	require.NoError(t, err)
	return data
}

// admitted returns which of the players 1 to 3 a ceiling lets through.
func admitted(ceiling filter.Input) []filter.Player {
	g := filter.NewGraph()
	for range 3 {
		g.AddPlayer()
	}
	return g.Node(ceiling).Members()
}

func TestNumbersFollowNames(t *testing.T) {
	c := newCatalog(schema.Share(&score, schema.Once), schema.Share(eats), schema.Share(apples))
	require.Equal(t, 3, c.GetSharedCount())
	for i, id := range []ecs.ID{apples, eats, score} {
		n, err := c.EncodeComponent(id)
		require.NoError(t, err)
		assert.Equal(t, i+1, n)
		back, ok := c.DecodeComponent(n)
		assert.True(t, ok)
		assert.Equal(t, id, back)
	}
	assert.Equal(t, schema.Once, c.Entry(3).Mode)
	for _, n := range []int{-1, 0, 4} {
		_, ok := c.DecodeComponent(n)
		assert.False(t, ok)
	}
	for _, id := range []ecs.ID{nil, hero, ecs.NewComponent[int32]("score"), eats.To(ecs.NewWorld().Spawn())} {
		_, err := c.EncodeComponent(id)
		require.ErrorIs(t, err, schema.ErrNotShared)
		require.ErrorIs(t, c.RemoveSerdes(id), schema.ErrNotShared)
	}
	assert.Zero(t, catalog.New(nil).Len())
}

func TestCeilingsIntersect(t *testing.T) {
	c := newCatalog(schema.Share(hero, schema.To(filter.Except(1)), schema.To(filter.Except(3)),
		schema.Field("Gold", schema.To(filter.Owner)), schema.Field("HP", schema.To(filter.Parent), schema.Delta)))
	e := entry(c, hero)
	assert.Equal(t, []filter.Player{2}, admitted(e.Ceiling))
	assert.Equal(t, []catalog.FieldCeiling{
		{Field: 0, Name: "HP", Ceiling: filter.Parent}, {Field: 1, Name: "Gold", Ceiling: filter.Owner},
	}, e.Hidden)
	assert.True(t, e.Delta)
}

func TestCodecChangesStayInOneCatalog(t *testing.T) {
	s := schema.Must(schema.Share(score))
	c, other := catalog.New(s), catalog.New(s)

	require.NoError(t, c.SetSerdes(score, serdes.Varint[int32]()))
	assert.Equal(t, []byte{2}, one(t, c, score))
	require.NoError(t, c.SetPreprocessor(score, negate))
	assert.Equal(t, []byte{1}, one(t, c, score), "the same type on the wire keeps its codec")
	require.NoError(t, c.SetPreprocessor(score, toByte))
	require.ErrorIs(t, c.SetSerdes(score, serdes.Varint[int32]()), schema.ErrCodec)
	require.NoError(t, c.SetSerdes(score, serdes.Msgpack[uint8]()))
	assert.Equal(t, []byte{1, 1}, one(t, c, score))
	assert.Equal(t, []byte{1, 0, 0, 0}, one(t, other, score))

	require.NoError(t, c.RemoveSerdes(score))
	assert.Equal(t, []byte{1}, one(t, c, score))
	require.NoError(t, c.SetSerdes(score, serdes.Msgpack[uint8]()))
	require.NoError(t, c.RemovePreprocessor(score))
	require.NoError(t, c.VerifyHandshake(other.GenerateHandshake()))
}

func TestAFailedChangeChangesNothing(t *testing.T) {
	loose := ecs.NewComponent[any]("loose")
	c := newCatalog(
		schema.Share(hero, schema.Field("Gold", schema.To(filter.Owner))),
		schema.Share(loose, schema.Serdes(serdes.Msgpack[any]())))
	before := []catalog.Entry{*c.Entry(1), *c.Entry(2)}
	same := func(s stats) (stats, error) { return s, nil }

	require.ErrorContains(t, c.SetPreprocessor(hero, serdes.Preprocess(same, same)), "field Gold cannot have a ceiling")
	require.ErrorIs(t, c.SetPreprocessor(hero, nil), schema.ErrCodec)
	require.ErrorIs(t, c.SetSerdes(hero, nil), schema.ErrCodec)
	require.ErrorIs(t, c.RemoveSerdes(loose), schema.ErrCodec)
	for i, e := range before {
		assert.Same(t, e.Codec, c.Entry(i+1).Codec)
	}
	require.NoError(t, c.SetSerdes(hero, serdes.Varint[stats]()))
}

func TestAHandshakeFreezes(t *testing.T) {
	for _, freeze := range []func(*catalog.Catalog){
		(*catalog.Catalog).Freeze,
		func(c *catalog.Catalog) { c.GenerateHandshake() },
		func(c *catalog.Catalog) { require.Error(t, c.VerifyHandshake(catalog.New(nil).GenerateHandshake())) },
	} {
		c := newCatalog(schema.Share(score))
		freeze(c)
		for _, err := range []error{
			c.SetSerdes(score, serdes.Varint[int32]()), c.RemoveSerdes(score),
			c.SetPreprocessor(score, negate), c.RemovePreprocessor(score),
			c.RegisterCustomID(globalid.NewCustomID("x", nil)),
		} {
			require.ErrorIs(t, err, schema.ErrFrozen)
		}
	}
}

func TestAForPairFollowsItsRelationUntilItHasItsOwn(t *testing.T) {
	pair := eats.For(apples)
	c := newCatalog(schema.Share(pair), schema.Share(eats, schema.Serdes(serdes.Varint[int32]())))
	assert.Same(t, entry(c, eats), entry(c, pair).Relation)
	assert.Equal(t, []byte{2}, one(t, c, pair))

	require.NoError(t, c.SetPreprocessor(eats, negate))
	assert.Equal(t, []byte{1}, one(t, c, pair))
	require.NoError(t, c.SetSerdes(pair, serdes.Packed[int32]()))
	assert.Equal(t, []byte{0xff, 0xff, 0xff, 0xff}, one(t, c, pair), "its own codec, the relation's preprocessor")
	require.NoError(t, c.SetPreprocessor(eats, toByte))
	assert.Equal(t, []byte{1, 0, 0, 0}, one(t, c, pair), "a preprocessor that does not fit its codec is left behind")
	require.NoError(t, c.RemoveSerdes(pair))
	assert.Equal(t, []byte{1}, one(t, c, pair))
}

func TestAForPairKeepsItsRelationsFieldCeilings(t *testing.T) {
	owes := pairs.NewRelation[stats]("owes")
	pair := owes.For(apples)
	c := newCatalog(
		schema.Share(owes, schema.Field("Gold", schema.To(filter.Except(1)))),
		schema.Share(pair, schema.Serdes(serdes.Varint[stats]()), schema.Field("Gold", schema.To(filter.Except(3)))))
	assert.Equal(t, []filter.Player{2}, admitted(entry(c, pair).Hidden[0].Ceiling))
	assert.Equal(t, []filter.Player{2, 3}, admitted(entry(c, owes).Hidden[0].Ceiling))
}

func TestAnOfPairInheritsNoCodec(t *testing.T) {
	best := pairs.NewRelation[struct{}]("best")
	pair := pairs.Of(best, score)
	c := newCatalog(schema.Share(best), schema.Share(pair), schema.Share(score, schema.Preprocessor(negate)))
	assert.Same(t, entry(c, best), entry(c, pair).Relation)
	assert.Equal(t, []byte{1, 0, 0, 0}, one(t, c, pair))
	assert.Nil(t, entry(newCatalog(schema.Share(pair)), pair).Relation)
}

func TestCustomIDs(t *testing.T) {
	a, b, impostor := globalid.NewCustomID("a", nil), globalid.NewCustomID("b", nil), globalid.NewCustomID("a", nil)
	c := catalog.New(nil)
	for _, id := range []*globalid.CustomID{b, a, a} {
		require.NoError(t, c.RegisterCustomID(id))
	}
	require.ErrorIs(t, c.RegisterCustomID(impostor), schema.ErrDuplicate)
	require.ErrorIs(t, c.RegisterCustomID(nil), schema.ErrInvalid)
	require.ErrorIs(t, c.RegisterCustomID(globalid.NewCustomID("", nil)), schema.ErrInvalid)

	n, ok := c.CustomNumber(b)
	assert.True(t, ok)
	assert.Equal(t, 1, n)
	assert.Same(t, a, c.Custom(0))
	assert.Nil(t, c.Custom(2))
	_, ok = c.CustomNumber(impostor)
	assert.False(t, ok)
	require.ErrorContains(t, c.VerifyHandshake(catalog.New(nil).GenerateHandshake()), `custom id "b": only here`)
}
