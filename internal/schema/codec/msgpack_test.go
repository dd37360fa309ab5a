package codec

import (
	"bytes"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/facet/facet/ecs"
)

// streamed leaves its decoding to the msgpack library, which trusts what it is given.
type streamed struct{ list []int32 }

func (s streamed) EncodeMsgpack(e *msgpack.Encoder) error  { return e.Encode(s.list) }
func (s *streamed) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&s.list) }

// verbatim writes whatever it holds, and keeps what it is given.
type verbatim struct{ raw []byte }

func (v verbatim) MarshalMsgpack() ([]byte, error) { return v.raw[:len(v.raw):len(v.raw)], nil }
func (v *verbatim) UnmarshalMsgpack(b []byte) error {
	v.raw = b
	return nil
}

type (
	base struct{ ID uint8 }
	tree struct {
		Next *tree
		Kids []tree
	}
	everything struct {
		base
		Signed  int16
		Float   float32
		Complex complex128
		Text    string
		Raw     []byte
		Hash    [2]byte
		Grid    [2][]vec
		Scores  map[int]map[string]bool
		Tree    *tree
		When    time.Time
		Addr    netip.Addr
		Big     *big.Int
		Stream  streamed
		Own     verbatim
		Extra   any
	}
)

func sample() everything {
	return everything{
		base: base{1}, Signed: -300, Float: 1.5, Complex: 2i, Text: "é", Raw: []byte{}, Hash: [2]byte{3, 4},
		Grid: [2][]vec{{{1, 2, 3}}, nil}, Scores: map[int]map[string]bool{-1: {"a": true}, 2: {}, 3: nil},
		Tree: &tree{Kids: []tree{{Next: &tree{}}}}, When: time.Unix(5, 6), Addr: netip.MustParseAddr("192.0.2.1"),
		Big: big.NewInt(7), Stream: streamed{[]int32{8}}, Own: verbatim{[]byte{0xa1, 'x'}},
		Extra: map[string]any{"k": []any{int64(1), uint64(math.MaxUint64), 2.5, nil, []byte{9}, time.Unix(1, 0)}},
	}
}

func bare[T any](src []byte) (v T, err error) {
	err = Msgpack(of[T]()).DecodeBare(src, reflect.ValueOf(&v).Elem())
	return v, err
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMsgpackKeepsEveryKindOfValueAndNoBytes(t *testing.T) {
	c := Msgpack(of[everything]())
	data, err := encode(c, sample())
	require.NoError(t, err)
	got, err := decode[everything](c, data)
	require.NoError(t, err)
	clear(data)
	assert.Equal(t, sample(), got)
}

func TestMsgpackAgreesWithTheLibrary(t *testing.T) {
	v := hero{string(make([]byte, 300)), -70000, vec{1, 2, 3}, map[string]uint8{"a": 1, "b": 200}}
	ours, err := Msgpack(of[hero]()).AppendBare(nil, reflect.ValueOf(&v).Elem())
	require.NoError(t, err)
	var got hero
	require.NoError(t, msgpack.Unmarshal(ours, &got))
	assert.Equal(t, v, got)

	var theirs bytes.Buffer
	e := msgpack.NewEncoder(&theirs)
	e.UseArrayEncodedStructs(true)
	require.NoError(t, e.Encode(v))
	got, err = bare[hero](theirs.Bytes())
	require.NoError(t, err)
	assert.Equal(t, v, got)
}

func TestEqualMapsGiveEqualBytes(t *testing.T) {
	v := map[vec]map[int]string{}
	for i := range 40 {
		v[vec{X: float32(i)}] = map[int]string{i: "a", -i: "b", 1000 * i: "c"}
	}
	c := Default(reflect.TypeOf(v))
	first, err := encode(c, v)
	require.NoError(t, err)
	for range 10 {
		again, err := encode(c, roundTrip(t, c, v))
		require.NoError(t, err)
		require.Equal(t, first, again)
	}
}

func TestValuesInInterfacesTakeTheirNaturalTypes(t *testing.T) {
	c := Msgpack(anyType)
	got := roundTrip[any](t, c, map[string][2]uint8{"a": {1, 2}})
	assert.Equal(t, map[string]any{"a": []any{int64(1), int64(2)}}, got)
	for _, v := range []any{vec{}, new(int), map[int]int{}, []any{ecs.Entity(1)}} {
		_, err := encode(c, v)
		require.ErrorContains(t, err, "inside an interface")
	}
}

func TestAnEmbeddedMarshalerDoesNotHideItsNeighbours(t *testing.T) {
	type stamped struct {
		time.Time
		N int
	}
	type wrapped struct{ stamped }
	v := wrapped{stamped{time.Unix(1, 0), 2}}
	assert.Equal(t, v, roundTrip(t, Default(of[wrapped]()), v))
}

func TestAPointerToANilSliceStaysAPointer(t *testing.T) {
	assert.Equal(t, &[]int{}, roundTrip(t, Default(of[*[]int]()), new([]int)))
}

func TestDefaultRefusesWhatWouldNotArrive(t *testing.T) {
	for want, typ := range map[string]reflect.Type{
		"field A.b: it is unexported": of[struct{ A struct{ b int32 } }](),
		"field A[]: an interface":     of[struct{ A []any }](),
		"field F: a func":             of[struct{ F func() }](),
		"field C[]: a chan":           of[struct{ C map[int]chan int }](),
		"field E: an ecs.Entity":      of[struct{ E ecs.Entity }](),
		"element [key]: an ecs.Ent":   of[map[ecs.Entity]int](),
		"a key of type *int":          of[map[*int]int](),
		"two ways to be nil":          of[**int](),
		"a uintptr":                   of[uintptr](),
	} {
		require.ErrorContains(t, Default(typ).Err(), want)
	}
	require.ErrorContains(t, Msgpack(of[error]()).Err(), "an interface")
}

func TestRecursiveTypesDescribeThemselves(t *testing.T) {
	assert.Equal(t, "struct(Next(optional(recur(2))), Kids(slice(recur(2))))", Describe(of[tree]()).String())
	assert.Equal(t, "opaque", Describe(of[chan int]()).String())
}

func TestMsgpackRefusesBadBytes(t *testing.T) {
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"300 is out of range for uint8":     second(bare[uint8](unhex(t, "cd012c"))),
		"-1 is out of range for uint32":     second(bare[uint32](unhex(t, "ff"))),
		"out of range for int64":            second(bare[int64](unhex(t, "cfffffffffffffffff"))),
		"out of range for float32":          second(bare[float32](unhex(t, "cb7fe0000000000000"))),
		"found nil in place of int":         second(bare[int](unhex(t, "c0"))),
		"found a map in place of codec.vec": second(bare[vec](unhex(t, "80"))),
		"found an array of 2 in place":      second(bare[vec](unhex(t, "920101"))),
		"found 1 bytes in place":            second(bare[[2]byte](unhex(t, "c40100"))),
		"field Y: found a string":           second(bare[vec](unhex(t, "9301a001"))),
		"bytes follow":                      second(bare[int](unhex(t, "0101"))),
		"starts no msgpack value":           second(bare[int](unhex(t, "c1"))),
		"nil in place of an extension":      second(bare[time.Time](unhex(t, "c0"))),
		"array in place of an extension":    second(bare[time.Time](unhex(t, "920101"))),
		"extension 13 in place of a time":   second(bare[any](unhex(t, "d60d00000001"))),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestClaimedLengthsCostNoMemory(t *testing.T) {
	for _, typ := range []reflect.Type{of[[]int32](), of[[]byte](), of[string](), of[map[int]int](), anyType, of[streamed]()} {
		c, into := Msgpack(typ), reflect.New(typ).Elem()
		for _, code := range []byte{0xc6, 0xc9, 0xdb, 0xdd, 0xdf} {
			var err error
			used := allocated(func() { err = c.DecodeBare([]byte{code, 0xff, 0xff, 0xff, 0xff}, into) })
			require.ErrorIs(t, err, errTruncated)
			require.Less(t, used, uint64(64<<10))
		}
	}
}

func TestBothEndsRefuseAValueFarLargerThanItsBytes(t *testing.T) {
	type bulky struct {
		Cache [1 << 16]byte `msgpack:"-"`
	}
	_, err := encode(Msgpack(of[[]bulky]()), make([]bulky, 2))
	require.ErrorContains(t, err, "bytes of memory")
	_, err = bare[[]bulky](unhex(t, "929090"))
	require.ErrorContains(t, err, "bytes of memory")
}

func TestBothEndsShareTheDepthLimit(t *testing.T) {
	type nest []nest
	v := nest{}
	for range MaxDepth {
		v = nest{v}
	}
	c := Msgpack(of[nest]())
	assert.Equal(t, v, roundTrip(t, c, v))

	_, err := encode(c, nest{v})
	require.ErrorIs(t, err, errTooDeep)
	_, err = bare[nest](append(bytes.Repeat([]byte{0x91}, MaxDepth+1), 0x90))
	require.ErrorIs(t, err, errTooDeep)
}

func TestEncoderRefusesCyclesAndBadMarshalers(t *testing.T) {
	loop := &tree{}
	loop.Next = loop
	_, err := encode(Default(of[*tree]()), loop)
	require.ErrorIs(t, err, errTooDeep)

	list := []any{nil}
	list[0] = list
	_, err = encode(Msgpack(of[[]any]()), list)
	require.ErrorIs(t, err, errTooDeep)

	for _, raw := range []string{"", "0101", "92"} {
		_, err = encode(Default(of[verbatim]()), verbatim{unhex(t, raw)})
		require.ErrorContains(t, err, "marshalled itself badly")
	}
}

// FuzzMsgpack checks that decoding takes memory in proportion to its input, and that what it
// accepts can be written and read again.
func FuzzMsgpack(f *testing.F) {
	codecs := []*Codec{
		Msgpack(of[everything]()), Msgpack(anyType), Msgpack(of[tree]()), Msgpack(of[streamed]()),
		Msgpack(of[[]map[string]hero]()), Quantized(of[map[int8][]vec](), 0.25), Msgpack(of[[]several]()),
	}
	seeds := []any{
		sample(), sample().Extra, *sample().Tree, sample().Stream,
		[]map[string]hero{{"a": {}}}, map[int8][]vec{1: {{1, 2, 3}}}, []several{{1, []int32{2}}},
	}
	for i, c := range codecs {
		v := reflect.New(c.Type).Elem()
		v.Set(reflect.ValueOf(seeds[i]))
		data, err := c.AppendBare(nil, v)
		require.NoError(f, err)
		f.Add(uint8(i), data)
		f.Add(uint8(i), unhex(f, "ddffffffff"))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		c := codecs[int(which)%len(codecs)]
		v := reflect.New(c.Type).Elem()
		var err error
		used := allocated(func() { err = c.DecodeBare(data, v) })
		require.Less(t, used, 2*allowance(len(data))+1<<20)
		if err != nil {
			return
		}
		again, err := c.AppendBare(nil, v)
		require.NoError(t, err)
		require.NoError(t, c.DecodeBare(again, reflect.New(c.Type).Elem()))
	})
}
