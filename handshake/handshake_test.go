package handshake_test

import (
	"bytes"
	"encoding/hex"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

type vec struct{ X, Y float32 }

func infoOf(entries ...schema.Entry) handshake.Info {
	return catalog.New(schema.Must(entries...)).GenerateHandshake()
}

func share[T any](options ...schema.Option) schema.Entry {
	return schema.Share(ecs.NewComponent[T]("c"), options...)
}

func marshal(t testing.TB, info handshake.Info) []byte {
	t.Helper()
	data, err := info.MarshalBinary()
	require.NoError(t, err)
	return data
}

// The example of docs/wire-values.md.
func TestGoldenBytes(t *testing.T) {
	const want = "46435448 01 01 09636f6d706f6e656e74 026870 02 05636f646563 01 0675696e743136 00 0564656c7461 00"
	data := marshal(t, infoOf(schema.Share(ecs.NewComponent[uint16]("hp"), schema.Delta)))
	assert.Equal(t, strings.ReplaceAll(want, " ", ""), hex.EncodeToString(data))
}

func TestOrderModesCeilingsAndTypeNamesDoNotMatter(t *testing.T) {
	type point vec
	tag := schema.Share(ecs.NewTag("t"))
	server := infoOf(share[vec](schema.Acked, schema.To(filter.Owner), schema.Field("X", schema.To(filter.Owner))), tag)
	client := infoOf(tag, share[point]())
	require.NoError(t, server.Verify(client))
	assert.Equal(t, marshal(t, server), marshal(t, client))
}

func TestEachDifferenceIsListed(t *testing.T) {
	step := func(s float64) schema.Option { return schema.Serdes(serdes.Quantized[vec](s)) }
	names := func(list ...string) schema.Entry { return share[string](schema.Serdes(serdes.Names(list...))) }
	relation := func(traits ...pairs.Trait) schema.Entry {
		return schema.Share(pairs.NewRelation[struct{}]("c", traits...))
	}
	same := func(n int8) (int8, error) { return n, nil }
	for _, c := range []struct {
		local, peer schema.Entry
		want        []string
	}{
		{share[vec](), share[struct{ X, Y, Z float32 }](), []string{`, at codec.struct: nothing here, "Z(float32)" at the peer`}},
		{share[vec](), share[struct{ Y, X float32 }](), []string{
			`, at codec.struct: "X(float32)" here, "Y(float32)" at the peer`,
			`, at codec.struct: "Y(float32)" here, "X(float32)" at the peer`,
		}},
		{share[vec](step(0.5)), share[vec](step(1), schema.Delta), []string{
			`, at codec.struct.X.quantized: "0.5" here, "1" at the peer`,
			`, at codec.struct.Y.quantized: "0.5" here, "1" at the peer`,
			`: nothing here, "delta" at the peer`,
		}},
		{names("a", "b", "c"), names("a", "c"), []string{`, at codec.names: "b" here, nothing at the peer`}},
		{relation(pairs.Exclusive), relation(pairs.Cascade), []string{
			`: nothing here, "cascade" at the peer`, `: "exclusive" here, nothing at the peer`,
		}},
		{relation(), share[struct{}](), []string{`: "relation" here, nothing at the peer`}},
		{share[int8](schema.Preprocessor(serdes.Preprocess(same, same))), share[int8](), []string{
			`: "preprocessor(int8)" here, nothing at the peer`,
		}},
	} {
		err := infoOf(c.local).Verify(infoOf(c.peer))
		require.ErrorIs(t, err, handshake.ErrMismatch)
		var mismatch *handshake.MismatchError
		require.ErrorAs(t, err, &mismatch)
		var got []string
		for _, d := range mismatch.Differences {
			got = append(got, strings.TrimPrefix(d.String(), `component "c"`))
		}
		assert.Equal(t, c.want, got)
	}
}

func TestAnotherProtocolIsADifference(t *testing.T) {
	var peer handshake.Info
	require.ErrorIs(t, infoOf().Verify(peer), handshake.ErrMismatch)
	require.NoError(t, peer.UnmarshalBinary([]byte("FCTH\x63 in any form")))
	assert.Equal(t, 99, peer.Protocol())
	require.ErrorContains(t, infoOf(share[vec]()).Verify(peer), `protocol: "1" here, "99" at the peer`)
}

func TestAPeersTextIsQuotedAndCutShort(t *testing.T) {
	var peer handshake.Info
	require.NoError(t, peer.UnmarshalBinary([]byte("FCTH\x01\x01\x02\x1b[\xe8\x07\n"+strings.Repeat("x", 999)+"\x00")))
	text := infoOf().Verify(peer).Error()
	assert.Contains(t, text, `"\x1b[" "\nxxx`)
	assert.Less(t, len(text), 300)
}

func TestMalformedBytesChangeNothing(t *testing.T) {
	info := infoOf(share[vec]())
	good := marshal(t, info)
	bad := map[string]string{
		"does not start":          "HTTP/1.1",
		"bytes after the end":     string(good) + "\x00",
		"shortest form":           "FCTH\x01\x80\x00",
		"entries are over":        "FCTH\x01\xff\xff\xff\x7f",
		"bytes in a name":         "FCTH\x01\x01\xff\x7f",
		"entries out of order":    "FCTH\x01\x02\x00\x00\x00\x00\x00\x00",
		"properties out of order": "FCTH\x01\x01\x00\x00\x02\x01b\x00\x01a\x00",
		"nested too deep":         "FCTH\x01\x01\x00\x00" + strings.Repeat("\x01\x00", 1000),
		"bytes are over":          strings.Repeat("\x00", manifest.MaxSize+1),
	}
	for want, data := range bad {
		err := info.UnmarshalBinary([]byte(data))
		require.ErrorIs(t, err, handshake.ErrMalformed)
		require.ErrorContains(t, err, want)
	}
	for n := range len(good) {
		require.ErrorIs(t, info.UnmarshalBinary(good[:n]), handshake.ErrMalformed)
	}
	assert.Equal(t, good, marshal(t, info))
}

func FuzzUnmarshal(f *testing.F) {
	ours := infoOf(share[map[string][]vec](schema.Delta), schema.Share(pairs.ChildOf))
	ourBytes := marshal(f, ours)
	f.Add(ourBytes)
	f.Add(marshal(f, infoOf(share[vec]())))
	f.Add([]byte("FCTH\x01\x01\x00\x00\xff\xff\x1f\x00\xff\xff\x1f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		var peer handshake.Info
		runtime.ReadMemStats(&before)
		err := peer.UnmarshalBinary(data)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(256*len(data)+1<<20))
		if err != nil {
			require.ErrorIs(t, err, handshake.ErrMalformed)
			return
		}
		if peer.Protocol() == ours.Protocol() {
			require.Equal(t, data, marshal(t, peer))
		}
		err = ours.Verify(peer)
		require.Equal(t, bytes.Equal(data, ourBytes), err == nil)
		if err != nil {
			require.NotContains(t, err.Error(), "\x1b")
		}
	})
}
