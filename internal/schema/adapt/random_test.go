package adapt_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/wire"
)

// node is a type that a test can change. A field's tag says which it is, whatever its name.
type node struct {
	kind     reflect.Kind
	number   reflect.Type
	elem     *node
	fields   []*node
	id       int
	name     string
	formerly []string
}

var numbers = []reflect.Type{
	reflect.TypeFor[int8](), reflect.TypeFor[uint8](), reflect.TypeFor[int16](), reflect.TypeFor[uint32](),
	reflect.TypeFor[int64](), reflect.TypeFor[uint64](), reflect.TypeFor[float32](), reflect.TypeFor[float64](),
}

type generator struct {
	*rand.Rand
	names int
	flat  bool // make no type with a pointer in it
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("F", g.names)
}

func (g *generator) node(depth int) *node {
	kinds := []reflect.Kind{reflect.Int, reflect.Int, reflect.Bool, reflect.Struct, reflect.Array, reflect.String, reflect.Slice, reflect.Map, reflect.Pointer}
	if g.flat {
		kinds = kinds[:5]
	}
	if depth > 2 {
		kinds = kinds[:3]
	}
	return g.nodeOf(kinds[g.IntN(len(kinds))], depth)
}

func (g *generator) nodeOf(kind reflect.Kind, depth int) *node {
	n := &node{kind: kind, name: g.name(), id: g.names, number: numbers[g.IntN(len(numbers))]}
	switch kind {
	case reflect.Struct:
		for range 1 + g.IntN(4) {
			n.fields = append(n.fields, g.node(depth+1))
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		n.elem = g.node(depth + 1)
	case reflect.Pointer:
		n.elem = g.nodeOf(reflect.Struct, depth+1)
	}
	return n
}

// change makes allowed changes to n and its parts.
func (g *generator) change(n *node, depth int) {
	if g.IntN(4) == 0 {
		n.number = numbers[g.IntN(len(numbers))]
	}
	if depth == 1 && g.IntN(6) == 0 {
		n.formerly = append(n.formerly, n.name)
		n.name = g.name()
	}
	if n.elem != nil {
		g.change(n.elem, depth+1)
	}
	for _, f := range n.fields {
		g.change(f, depth+1)
	}
	switch choice := g.IntN(5); {
	case n.kind != reflect.Struct:
	case choice == 0:
		n.fields = append(n.fields, g.node(depth+1))
	case choice == 1 && len(n.fields) > 1:
		n.fields = n.fields[1:]
	case choice == 2:
		g.Shuffle(len(n.fields), reflect.Swapper(n.fields))
	}
}

func (n *node) goType() reflect.Type {
	switch n.kind {
	case reflect.Bool:
		return reflect.TypeFor[bool]()
	case reflect.String:
		return reflect.TypeFor[string]()
	case reflect.Array:
		return reflect.ArrayOf(2, n.elem.goType())
	case reflect.Slice:
		return reflect.SliceOf(n.elem.goType())
	case reflect.Map:
		return reflect.MapOf(n.number, n.elem.goType())
	case reflect.Pointer:
		return reflect.PointerTo(n.elem.goType())
	case reflect.Struct:
		var fields []reflect.StructField
		for _, f := range n.fields {
			fields = append(fields, reflect.StructField{Name: f.name, Type: f.goType(), Tag: reflect.StructTag(fmt.Sprintf(`id:"%d"`, f.id))})
		}
		return reflect.StructOf(fields)
	}
	return n.number
}

// release is one version of a schema with one component.
type release struct {
	info  handshake.Info
	codec *codec.Codec
}

// release picks a codec that is exact for the whole numbers which fill makes.
func (g *generator) release(n *node) release {
	t := n.goType()
	choices := []*codec.Codec{codec.Default(t), codec.Msgpack(t), codec.Varint(t), codec.Quantized(t, 0.5), codec.Fieldwise(t, nil, nil)}
	choices = slices.DeleteFunc(choices, func(c *codec.Codec) bool { return c.Err() != nil })
	c := choices[g.IntN(len(choices))]
	if g.flat && g.IntN(2) == 0 {
		c = choices[0]
	}
	hints := manifest.Hints{Fields: map[string][]string{}}
	for _, f := range n.fields {
		hints.Fields[f.name] = f.formerly
	}
	return release{infoOf(c.Description, hints), c}
}

func infoOf(described description.Term, hints manifest.Hints) handshake.Info {
	return handshake.Info(manifest.New([]manifest.Item{{
		Kind: manifest.Component, Name: "c", Hints: hints,
		Properties: []description.Term{description.New("codec", described), description.New("writers", description.New("owner"))},
	}}))
}

func (g *generator) fill(v reflect.Value) {
	switch k := v.Kind(); {
	case k == reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case k == reflect.String:
		v.SetString(g.name())
	case k == reflect.Struct:
		for _, field := range v.Fields() {
			g.fill(field)
		}
	case k == reflect.Array:
		g.fill(v.Index(0))
		g.fill(v.Index(1))
	case k == reflect.Slice:
		for range g.IntN(3) {
			v.Set(reflect.Append(v, g.value(v.Type().Elem())))
		}
	case k == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range g.IntN(3) {
			v.SetMapIndex(g.value(v.Type().Key()), g.value(v.Type().Elem()))
		}
	case k == reflect.Pointer:
		if g.IntN(3) > 0 {
			v.Set(g.value(v.Type().Elem()).Addr())
		}
	case g.IntN(3) == 0 && !v.CanUint():
		v.Set(reflect.ValueOf(g.IntN(600) - 300).Convert(v.Type()))
	default:
		v.Set(reflect.ValueOf(g.IntN(140)).Convert(v.Type()))
	}
}

func (g *generator) value(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	g.fill(v)
	return v
}

// naive converts from into a new value of type t, and reports whether every number fits.
func naive(from reflect.Value, t reflect.Type) (to reflect.Value, fits bool) {
	to = reflect.New(t).Elem()
	fits = true
	part := func(from reflect.Value, t reflect.Type) reflect.Value {
		v, ok := naive(from, t)
		fits = fits && ok
		return v
	}
	switch t.Kind() {
	case reflect.Bool, reflect.String:
		to.Set(from)
	case reflect.Struct:
		for ours, field := range to.Fields() {
			for theirs, value := range from.Fields() {
				if ours.Tag == theirs.Tag {
					field.Set(part(value, ours.Type))
				}
			}
		}
	case reflect.Array:
		for i := range t.Len() {
			to.Index(i).Set(part(from.Index(i), t.Elem()))
		}
	case reflect.Slice:
		for _, elem := range from.Seq2() {
			to.Set(reflect.Append(to, part(elem, t.Elem())))
		}
	case reflect.Map:
		to.Set(reflect.MakeMap(t))
		for key, elem := range from.Seq2() {
			to.SetMapIndex(part(key, t.Key()), part(elem, t.Elem()))
		}
	case reflect.Pointer:
		if !from.IsNil() {
			to.Set(part(from.Elem(), t.Elem()).Addr())
		}
	default:
		to.Set(from.Convert(t))
		before, _ := new(big.Float).SetString(fmt.Sprint(from))
		after, _ := new(big.Float).SetString(fmt.Sprint(to))
		fits = before.Cmp(after) == 0
	}
	return to, fits
}

// pair returns two releases of one chain of changes, in either order.
func pair(seed uint64) (g *generator, local, peer release) {
	g = &generator{Rand: rand.New(rand.NewPCG(seed, 1)), flat: seed%3 == 0}
	n := g.nodeOf(reflect.Struct, 0)
	local = g.release(n)
	for range 1 + g.IntN(4) {
		g.change(n, 0)
	}
	peer = g.release(n)
	if g.IntN(2) == 0 {
		return g, peer, local
	}
	return g, local, peer
}

func TestRandomChainsOfChangesConvertAsANaiveConversionDoes(t *testing.T) {
	misfits, repacked := 0, 0
	for seed := range uint64(600) {
		g, local, peer := pair(seed)
		a, err := adapt.New(local.info, peer.info)
		require.NoError(t, err, seed)
		adapted := a.Local(manifest.Component, "c").Codec(adapt.Value, local.codec)
		require.Equal(t, peer.codec.Layout, adapted.Layout, seed)

		theirs := g.value(peer.codec.Type)
		data, err := peer.codec.Append(nil, theirs)
		require.NoError(t, err, seed)
		want, fits := naive(theirs, local.codec.Type)
		got := reflect.New(local.codec.Type).Elem()
		err = adapted.Decode(data, got)
		require.Equal(t, fits, err == nil, "seed %d: %v", seed, err)
		if r := adapted.Repacker(); r != nil {
			repacked++
			checkRepacked(t, r, data, want, fits)
		}
		if !fits {
			misfits++
			continue
		}
		require.Equal(t, want.Interface(), got.Interface(), seed)

		again, err := adapted.AppendOver(nil, codec.Encoded{{Data: string(data)}}, got)
		require.NoError(t, err, seed)
		require.Equal(t, data, again, "seed %d: writing back what was read changes nothing", seed)
		checkPieces(t, adapted, peer.codec, theirs, want)
		checkWrite(t, adapted, peer.codec, g.value(local.codec.Type))
	}
	require.Greater(t, misfits, 20)
	require.Greater(t, repacked, 50)
}

func checkRepacked(t *testing.T, r *codec.Repacker, data []byte, want reflect.Value, fits bool) {
	t.Helper()
	memory, ok := r.Repack(slices.Repeat(data, 2), 2)
	require.Equal(t, fits, ok)
	if ok {
		got := reflect.New(want.Type()).Elem()
		copy(mem.ValueBytes(got), memory[len(memory)/2:])
		require.Equal(t, want.Interface(), got.Interface())
	}
}

// checkPieces sends the peer's first field apart from the others.
func checkPieces(t *testing.T, adapted, peer *codec.Codec, theirs, want reflect.Value) {
	t.Helper()
	got := reflect.New(want.Type()).Elem()
	for _, subject := range []wire.Subject{{Fields: 2}, {Fields: 3}} {
		sender, err := peer.Piece(subject)
		require.NoError(t, err)
		receiver, err := adapted.Piece(subject)
		require.NoError(t, err)
		data, err := sender.Append(nil, theirs)
		require.NoError(t, err)
		require.NoError(t, receiver.Decode(data, got))
	}
	require.Equal(t, want.Interface(), got.Interface())
}

func checkWrite(t *testing.T, adapted, peer *codec.Codec, ours reflect.Value) {
	t.Helper()
	want, fits := naive(ours, peer.Type)
	data, err := adapted.Append(nil, ours)
	require.Equal(t, fits, err == nil, "%v", err)
	if fits {
		native, err := peer.Append(nil, want)
		require.NoError(t, err)
		require.Equal(t, native, data)
	}
}

func FuzzAPeersHandshakeAndValuesNeverPanic(f *testing.F) {
	for seed := range uint64(40) {
		g, _, peer := pair(seed)
		hello, err := peer.info.MarshalWithHints()
		require.NoError(f, err)
		data, err := peer.codec.Append(nil, g.value(peer.codec.Type))
		require.NoError(f, err)
		f.Add(uint8(seed), hello, data, uint8(seed%8))
	}
	f.Fuzz(func(_ *testing.T, seed uint8, hello, data []byte, fields uint8) {
		g, local, _ := pair(uint64(seed))
		var peer handshake.Info
		if peer.UnmarshalBinary(hello) != nil {
			return
		}
		a, err := adapt.New(local.info, peer)
		if err != nil || a.Local(manifest.Component, "c").Peer == nil {
			return
		}
		m := a.Local(manifest.Component, "c")
		_, _ = m.Units(local.codec)
		c, err := m.Codec(adapt.Value, local.codec).Piece(wire.Subject{Fields: uint64(fields)})
		if err != nil {
			return
		}
		_ = c.Decode(data, reflect.New(c.Type).Elem())
		_, _ = c.Append(nil, g.value(c.Type))
		_, _ = c.AppendOver(nil, codec.Encoded{{Fields: uint64(fields), Data: string(data)}}, g.value(c.Type))
		if r := c.Repacker(); r != nil && len(data) == c.Size() {
			r.Repack(data, 1)
		}
	})
}
