package schemaless_test

import (
	"errors"
	"math"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/schemaless"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

type (
	object = map[string]any
	list   = []any
)

// fixture is a server with one entity, and a view of its one player.
type fixture struct {
	t      testing.TB
	world  *ecs.World
	srv    *server.Server
	player filter.Player
	e      ecs.Entity
	view   *schemaless.View
	sent   [][]byte
}

func newFixture(t testing.TB, entries ...schema.Entry) *fixture {
	r := &fixture{t: t, world: ecs.NewWorld()}
	r.srv = server.New(r.world, schema.Must(entries...), server.Config{OnError: func(err error) { t.Error(err) }})
	r.player, r.e = r.srv.AddPlayer(), r.world.Spawn()
	var err error
	r.view, err = schemaless.New(r.srv.GenerateHandshake())
	require.NoError(t, errors.Join(err, r.srv.MarkPlayerReady(r.player), r.srv.SetNetworked(r.e, nil)))
	return r
}

func (r *fixture) send() {
	for _, buf := range r.srv.CollectUpdates() {
		require.NoError(r.t, r.view.Apply(buf))
		r.sent = append(r.sent, slices.Clone(buf))
	}
}

func (r *fixture) data() any {
	r.send()
	e, ok := r.view.Entity(r.srv.Ref(r.e))
	require.True(r.t, ok)
	return e.Values[0].Data
}

// shown checks what becomes of v.
func shown[T any](v T, want any, options ...schema.Option) func(testing.TB) *fixture {
	return func(t testing.TB) *fixture {
		c := ecs.NewComponent[T]("c")
		r := newFixture(t, schema.Share(c, append(options, schema.Reliable)...))
		c.Set(r.world, r.e, v)
		require.Equal(t, want, r.data())
		return r
	}
}

type (
	vec  struct{ X, Y float32 }
	tree struct {
		Name string
		Kids []tree
		Next *tree
	}
	mixed struct {
		A     int8
		Local int `msgpack:"-"`
		B     [2]uint16
		Tag   struct{}
		C     float64
	}
	bag struct {
		Counts map[int]bool
		Blob   []byte
		When   time.Time
		Addr   netip.Addr
		Any    any
		Z      complex64
	}
)

func reversed(size int) schema.Option {
	return schema.Serdes(serdes.Func("reversed", size,
		func(dst []byte, v uint16) ([]byte, error) { return append(dst, byte(v>>8), byte(v)), nil },
		func([]byte) (uint16, error) { return 0, nil }))
}

func codecs() map[string]func(testing.TB) *fixture {
	hideC, all := schema.Field("C", schema.To(filter.Owner)), schema.Field("A", schema.To(filter.All))
	some, m := object{"A": int64(1), "B": list{uint64(2), uint64(3)}, "Tag": nil}, mixed{A: 1, Local: 9, B: [2]uint16{2, 3}, C: 4}
	return map[string]func(testing.TB) *fixture{
		"tag":        shown(struct{}{}, nil),
		"bool":       shown(true, true),
		"packed":     shown(vec{1, -2}, object{"X": float32(1), "Y": float32(-2)}),
		"complex":    shown(complex(1, 2), list{1.0, 2.0}),
		"varint":     shown(uint64(math.MaxUint64), uint64(math.MaxUint64), schema.Serdes(serdes.Varint[uint64]())),
		"quantized":  shown(vec{1.4, -50}, object{"X": float32(1.5), "Y": float32(-50)}, schema.Serdes(serdes.Quantized[vec](0.5))),
		"in a slice": shown([]float64{1.4}, list{1.5}, schema.Serdes(serdes.Quantized[[]float64](0.5))),
		"bounded":    shown([3]int8{-4, 1, 3}, list{int64(-4), int64(1), int64(3)}, schema.Serdes(serdes.Bounded[[3]int8](-4, 3, 3))),
		"quaternion": shown([4]float32{0, 0, 0, 1}, list{float32(0), float32(0), float32(0), float32(1)}, schema.Serdes(serdes.Quaternion[[4]float32](10))),
		"bytes":      shown([]byte("hi"), "hi", schema.Serdes(serdes.Bytes[[]byte]())),
		"names":      shown("run", "run", schema.Serdes(serdes.Names("idle", "run"))),
		"fixed func": shown(uint16(258), []byte{1, 2}, reversed(2)),
		"blob func":  shown(uint16(258), []byte{1, 2}, reversed(0)),
		"preprocessed": shown(vec{1, 2}, float32(3), schema.Preprocessor(serdes.Preprocess(
			func(v vec) (float32, error) { return v.X + v.Y, nil }, func(float32) (vec, error) { return vec{}, nil }))),
		"recursive": shown(tree{Name: "a", Kids: []tree{{Name: "b"}}, Next: &tree{Name: "c"}}, object{
			"Name": "a", "Kids": list{object{"Name": "b", "Kids": nil, "Next": nil}}, "Next": object{"Name": "c", "Kids": nil, "Next": nil},
		}),
		"msgpack": shown(bag{map[int]bool{2: true}, []byte{7}, time.Unix(1, 0), netip.AddrFrom4([4]byte{1, 2, 3, 4}), list{"x", -1}, 1i}, object{
			"Counts": object{"2": true}, "Blob": []byte{7}, "When": time.Unix(1, 0), "Addr": []byte{1, 2, 3, 4},
			"Any": list{"x", int64(-1)}, "Z": list{0.0, 1.0},
		}, schema.Serdes(serdes.Msgpack[bag]())),
		"packed pieces":  shown(m, some, hideC, all),
		"msgpack pieces": shown(m, some, hideC, all, schema.Serdes(serdes.Msgpack[mixed]())),
		"bounded pieces": shown(m, some, hideC, all, schema.Serdes(serdes.Bounded[mixed](0, 7, 3))),
	}
}

func TestEveryCodecIsReadFromItsDescription(t *testing.T) {
	for name, check := range codecs() {
		t.Run(name, func(t *testing.T) { check(t) })
	}
}

func TestDeltasOfMergedPartsAreRead(t *testing.T) {
	type wide struct {
		Cells [65]uint8
		More  [70]int16
		Name  string
	}
	c := ecs.NewComponent[wide]("c")
	r := newFixture(t, schema.Share(c, schema.Reliable, schema.Delta))
	c.Add(r.world, r.e)
	r.send()
	c.Mut(r.world, r.e).Cells[64], c.Mut(r.world, r.e).More[69] = 7, -3
	got := r.data().(object)
	require.Less(t, len(r.sent[1]), 30)
	require.Equal(t, list{uint64(7), int64(-3), ""}, list{got["Cells"].(list)[64], got["More"].(list)[69], got["Name"]})
}

func TestChangesAreTheNetEffect(t *testing.T) {
	at, likes := ecs.NewComponent[vec]("at"), pairs.NewRelation[int8]("likes", pairs.Exclusive)
	r := newFixture(t, schema.Share(at, schema.Reliable, schema.Field("Y", schema.To(filter.Owner))), schema.Share(likes, schema.Reliable))
	b, c := r.world.Spawn(), r.world.Spawn()
	require.NoError(t, errors.Join(r.srv.SetNetworked(b, nil), r.srv.SetNetworked(c, nil)))
	ref, refB, refC := r.srv.Ref(r.e), r.srv.Ref(b), r.srv.Ref(c)
	expect := func(want ...schemaless.Change) {
		t.Helper()
		r.send()
		require.Equal(t, want, r.view.Changes())
	}
	setAt := func(fields object) schemaless.Change {
		return schemaless.Change{Op: schemaless.Set, Entity: ref, Value: schemaless.Value{Name: "at", Data: fields}}
	}
	expect(schemaless.Change{Op: schemaless.Spawn, Entity: ref}, schemaless.Change{Op: schemaless.Spawn, Entity: refB}, schemaless.Change{Op: schemaless.Spawn, Entity: refC})

	at.Set(r.world, r.e, vec{1, 2})
	require.NoError(t, r.srv.SetOwner(r.e, r.player))
	expect(schemaless.Change{Op: schemaless.Own, Entity: ref}, setAt(object{"X": float32(1), "Y": float32(2)}))
	require.NoError(t, r.srv.SetOwner(r.e, 0))
	expect(schemaless.Change{Op: schemaless.Disown, Entity: ref}, setAt(object{"X": float32(1)}))

	likes.Set(r.world, r.e, b, 1)
	expect(schemaless.Change{Op: schemaless.Set, Entity: ref, Value: schemaless.Value{Name: "likes", Target: refB, Data: int64(1)}})
	likes.Set(r.world, r.e, b, 1)
	expect()
	likes.Set(r.world, r.e, c, 2)
	toC := schemaless.Value{Name: "likes", Target: refC, Data: int64(2)}
	expect(schemaless.Change{Op: schemaless.Remove, Entity: ref, Value: schemaless.Value{Name: "likes", Target: refB}},
		schemaless.Change{Op: schemaless.Set, Entity: ref, Value: toC})
	require.Equal(t, []schemaless.Entity{
		{Ref: ref, Values: []schemaless.Value{setAt(object{"X": float32(1)}).Value, toC}}, {Ref: refB}, {Ref: refC},
	}, slices.Collect(r.view.Entities()))

	r.srv.StopNetworked(b)
	r.world.Delete(c)
	expect(schemaless.Change{Op: schemaless.Hide, Entity: refB}, schemaless.Change{Op: schemaless.Destroy, Entity: refC})
}

func word(name string, args ...description.Term) description.Term {
	return description.New(name, args...)
}

func array(n string, elem description.Term) description.Term { return word("array", word(n), elem) }

func describing(codec description.Term) handshake.Info {
	return handshake.Info(manifest.New([]manifest.Item{{Kind: "component", Name: "c", Properties: []description.Term{word("codec", codec)}}}))
}

// holding is a full state of one entity, whose component 1 has these bytes.
func holding(value ...byte) []byte {
	return slices.Concat([]byte{2, 0, 1, 0, 1, 1, 1, 1, 9, 1, 1}, value, []byte{0})
}

func hostile() map[string]description.Term {
	return map[string]description.Term{
		`"lasers" with 0 arguments`:    word("lasers"),
		"layouts have over":            array("16000000", word("bytes")),
		"before merging":               array("16000000", array("64", word("uint8"))),
		"an array is over the limit":   array("1000", word("func", word("f"), word("16000000"), word("opaque"))),
		`"array" with 2`:               array("-1", word("uint8")),
		"a type holds itself":          word("msgpack", word("struct", word("A", word("recur", word("1"))))),
		"two ways to be nil":           word("msgpack", word("optional", word("recur", word("1")))),
		`"recur" with 1`:               word("msgpack", word("slice", word("recur", word("2")))),
		"over 16777216 numbers":        word("bounded", word("0"), word("1"), word("1"), array("9999999", array("9999999", word("uint8")))),
		"bits, not 99":                 word("bounded", word("0"), word("1"), word("99"), word("uint8")),
		"not a positive, finite":       word("quantized", word("float32"), word("x")),
		"a quaternion is not 4 floats": word("quaternion", word("10"), array("5", word("float32"))),
	}
}

func TestHostileHandshakesAreRefusedByName(t *testing.T) {
	for want, codec := range hostile() {
		_, err := schemaless.New(describing(codec))
		require.ErrorIs(t, err, handshake.ErrMalformed)
		require.ErrorContains(t, err, want)
	}
	_, err := schemaless.New(handshake.Info{})
	require.ErrorContains(t, err, "protocol 0")
}

func TestAHugeTypeCostsOnlyTheBytesThatArrive(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	view, err := schemaless.New(describing(array("1000000", array("1000000", word("struct", word("_"))))))
	require.NoError(t, err)
	require.NoError(t, view.Apply(holding()))
	fault, _ := view.Changes()[1].Data.(error)
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, fault, "elements for each byte")
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestAValueOfNoBytesCannotStandForManyElements(t *testing.T) {
	view, err := schemaless.New(describing(array("9", word("struct", word("_")))))
	require.NoError(t, errors.Join(err, view.Apply(holding())))
	fault, _ := view.Changes()[1].Data.(error)
	require.ErrorContains(t, fault, "elements for each byte")
}

func FuzzHandshake(f *testing.F) {
	add := func(info handshake.Info, buf []byte) {
		data, err := info.MarshalBinary()
		require.NoError(f, err)
		f.Add(data, buf)
	}
	for _, check := range codecs() {
		r := check(f)
		add(r.srv.GenerateHandshake(), r.sent[0])
	}
	for _, codec := range hostile() {
		add(describing(codec), holding(1, 0xc0))
	}
	f.Fuzz(func(t *testing.T, data, buf []byte) {
		var info handshake.Info
		if info.UnmarshalBinary(data) != nil {
			return
		}
		view, err := schemaless.New(info)
		if err != nil {
			require.ErrorIs(t, err, handshake.ErrMalformed)
			return
		}
		_ = view.Apply(buf)
		items := 0
		for e := range view.Entities() {
			items += 1 + len(e.Values)
		}
		require.Len(t, slices.DeleteFunc(view.Changes(), func(c schemaless.Change) bool { return c.Op == schemaless.Own }), items)
	})
}
