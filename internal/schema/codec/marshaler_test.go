package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
)

const secret = "hunter2"

// Serial is embedded for its methods.
type Serial struct{ ID int }

func (s Serial) EncodeMsgpack(e *msgpack.Encoder) error  { return e.Encode(s.ID) }
func (s *Serial) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&s.ID) }

// These override the methods of what they embed, to keep Password back.
type (
	account struct {
		Serial
		Name, Password string
	}
	Stamped struct {
		time.Time
		Name, Password string
	}
	viaPointer struct {
		*Serial
		Name, Password string
	}
	generic[T any] struct {
		Serial
		Name     T
		Password string
	}
	ownText struct {
		time.Time
		Name, Password string
	}
)

func (a account) EncodeMsgpack(e *msgpack.Encoder) error     { return e.EncodeMulti(a.ID, a.Name) }
func (a *account) DecodeMsgpack(d *msgpack.Decoder) error    { return d.DecodeMulti(&a.ID, &a.Name) }
func (s Stamped) MarshalBinary() ([]byte, error)             { return []byte(s.Name), nil }
func (s *Stamped) UnmarshalBinary(b []byte) error            { return setText(&s.Name, b) }
func (v *viaPointer) EncodeMsgpack(e *msgpack.Encoder) error { return e.Encode(v.Name) }
func (v *viaPointer) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&v.Name) }
func (g generic[T]) EncodeMsgpack(e *msgpack.Encoder) error  { return e.Encode(g.Name) }
func (g *generic[T]) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&g.Name) }
func (o ownText) MarshalText() ([]byte, error)               { return []byte(o.Name), nil }
func (o *ownText) UnmarshalText(b []byte) error              { return setText(&o.Name, b) }

func setText(s *string, b []byte) error {
	*s = string(b)
	return nil
}

// These have one half of a pair, or a half of each of two.
type (
	mixed       struct{ Name, Password string }
	mixedBack   struct{ Name, Password string }
	encodeOnly  struct{ Name, Password string }
	marshalOnly []string
	logged      struct{ Name string }
	level       int
	halfOwn     struct {
		time.Time
		Password string
	}
)

func (m mixed) EncodeMsgpack(e *msgpack.Encoder) error      { return e.Encode(m.Name) }
func (m *mixed) UnmarshalMsgpack(b []byte) error            { return msgpack.Unmarshal(b, &m.Name) }
func (m mixedBack) MarshalMsgpack() ([]byte, error)         { return msgpack.Marshal(m.Name) }
func (m *mixedBack) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&m.Name) }
func (encodeOnly) EncodeMsgpack(e *msgpack.Encoder) error   { return e.EncodeNil() }
func (marshalOnly) MarshalMsgpack() ([]byte, error)         { return msgpack.Marshal(nil) }
func (logged) MarshalText() ([]byte, error)                 { return nil, nil }
func (l level) EncodeMsgpack(e *msgpack.Encoder) error      { return e.EncodeInt(int64(l)) }
func (halfOwn) MarshalBinary() ([]byte, error)              { return nil, nil }

// several writes two values, and none writes none.
type (
	several struct {
		N    int
		List []int32
	}
	none struct{ Cache int }
)

func (s *several) EncodeMsgpack(e *msgpack.Encoder) error { return e.EncodeMulti(s.N, s.List) }
func (s *several) DecodeMsgpack(d *msgpack.Decoder) error { return d.DecodeMulti(&s.N, &s.List) }
func (none) EncodeMsgpack(*msgpack.Encoder) error         { return nil }
func (*none) DecodeMsgpack(*msgpack.Decoder) error        { return nil }

// extension is the content of a registered extension. Its bytes may look like msgpack, or not.
type extension struct{ Content string }

func (x *extension) MarshalMsgpack() ([]byte, error) { return []byte(x.Content), nil }
func (x *extension) UnmarshalMsgpack(b []byte) error { return setText(&x.Content, b) }

// These rely on the library to deal with nil.
type (
	firstOnly []byte
	nonEmpty  []byte
	optional  struct{ Name string }
)

func (f firstOnly) MarshalBinary() ([]byte, error) { return []byte{f[0]}, nil }
func (f *firstOnly) UnmarshalBinary(b []byte) error {
	*f = b
	return nil
}

func (n nonEmpty) MarshalText() ([]byte, error) { return n, nil }
func (n *nonEmpty) UnmarshalText(b []byte) error {
	*n = b[:1:len(b)]
	return nil
}

func (o optional) EncodeMsgpack(e *msgpack.Encoder) error {
	if o.Name == "" {
		return e.EncodeNil()
	}
	return e.Encode(o.Name)
}

func (o *optional) DecodeMsgpack(d *msgpack.Decoder) error {
	err := d.Decode(&o.Name)
	if o.Name == "" {
		return errors.New("no name")
	}
	return err
}

// required has optional's check, and never writes nil.
type required struct{ optional }

func (r required) EncodeMsgpack(e *msgpack.Encoder) error { return e.Encode(r.Name) }

// bag leaves its maps to the library. ranking's order is its meaning.
type (
	bag     struct{ Counts []map[int]string }
	ranking struct {
		order  []string
		points map[string]int
	}
)

func (b *bag) EncodeMsgpack(e *msgpack.Encoder) error { return e.Encode(b.Counts) }
func (b *bag) DecodeMsgpack(d *msgpack.Decoder) error { return d.Decode(&b.Counts) }

func (r *ranking) EncodeMsgpack(e *msgpack.Encoder) error {
	err := e.EncodeMapLen(len(r.order))
	for _, name := range r.order {
		err = errors.Join(err, e.EncodeMulti(name, r.points[name]))
	}
	return err
}

func (r *ranking) DecodeMsgpack(d *msgpack.Decoder) error {
	n, err := d.DecodeMapLen()
	r.points = map[string]int{}
	for range n {
		var name string
		var points int
		err = errors.Join(err, d.DecodeMulti(&name, &points))
		r.order = append(r.order, name)
		r.points[name] = points
	}
	return err
}

// requireAsTheLibrary checks that v arrives as the library would bring it, alone and between
// neighbours, and that the secret is not in its bytes.
func requireAsTheLibrary(t *testing.T, v any) {
	t.Helper()
	typ := reflect.TypeOf(v)
	outer := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Before", Type: of[string]()}, {Name: "V", Type: typ}, {Name: "After", Type: of[string]()},
	})).Elem()
	outer.Field(1).Set(reflect.ValueOf(v))
	outer.Field(2).SetString("after")
	for _, in := range []reflect.Value{outer.Field(1), outer} {
		theirs, err := msgpack.Marshal(in.Addr().Interface())
		require.NoError(t, err)
		want := reflect.New(in.Type())
		require.NoError(t, msgpack.Unmarshal(theirs, want.Interface()), "%T", v)

		for _, c := range []*Codec{Msgpack(in.Type()), Fieldwise(in.Type(), Msgpack(in.Type()), nil)} {
			ours, err := c.Append(nil, in)
			require.NoError(t, err, "%T", v)
			got := reflect.New(in.Type())
			require.NoError(t, c.Decode(ours, got.Elem()), "%T", v)
			require.Equal(t, want.Interface(), got.Interface())
			require.Equal(t, strings.Contains(string(theirs), secret), strings.Contains(string(ours), secret), "%T", v)
			rebuilt, err := new(Rebuilder).Rebuild(c.Description)
			require.NoError(t, err)
			_, err = rebuilt.Show(Encoded{{Data: string(ours)}})
			require.NoError(t, err, "%T with no schema", v)
		}
	}
}

func TestTagsKeepBackWhatTheLibrarysDo(t *testing.T) {
	for _, tag := range []string{
		"", "-", "-,", "-,omitempty", " - ", "'-'", "'-',omitempty", ":-", "-,alias:x", "--", "-x", ",-", "x,-", "-:x",
		"x", "x,omitempty", ",omitempty", "x,alias:y", ",intern", ",inline", ",noinline", "alias:-",
	} {
		field := reflect.StructField{Name: "Password", Type: of[string](), Tag: reflect.StructTag(fmt.Sprintf("msgpack:%q", tag))}
		v := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "N", Type: of[int]()}, field})).Elem()
		v.Field(1).SetString(secret)
		requireAsTheLibrary(t, v.Interface())
	}
}

func TestEveryCodecHonoursATagWithOptions(t *testing.T) {
	type pin struct {
		X      float32
		N      int32
		Hidden float32 `msgpack:"-,omitempty"`
	}
	typ := of[pin]()
	for _, c := range []*Codec{Default(typ), Msgpack(typ), Quantized(typ, 1), Varint(typ)} {
		assert.Equal(t, pin{X: 1, N: 2}, roundTrip(t, c, pin{1, 2, 3}), c.Description.String())
	}
}

func TestTypesThatMarshalThemselvesArriveAsInTheLibrary(t *testing.T) {
	type wrapper struct{ Stamped }
	stamped := Stamped{time.Unix(1, 0), "ann", secret}
	for _, v := range []any{
		account{Serial{1}, "ann", secret}, stamped, &stamped, wrapper{stamped}, []Stamped{stamped},
		viaPointer{&Serial{1}, "ann", secret}, generic[string]{Serial{1}, "ann", secret},
		generic[[]int]{Serial{1}, []int{2}, secret}, mixed{"ann", secret}, mixedBack{"ann", secret},
		several{1, []int32{2}}, []several{{N: 1}, {N: 2}}, level(3),
		msgpack.RawMessage{0xa1, 'x'}, msgpack.RawMessage{0xd4, sequenceExtension, 1},
		optional{}, optional{"ann"}, firstOnly{1}, nonEmpty{'a'},
		struct{ Raw msgpack.RawMessage }{}, struct{ First firstOnly }{}, struct{ Text nonEmpty }{},
	} {
		requireAsTheLibrary(t, v)
	}
}

func TestARegisteredExtensionArrivesEvenIfItsCodecIsOlder(t *testing.T) {
	c := Msgpack(of[extension]())
	msgpack.RegisterExt(1, (*extension)(nil))
	defer msgpack.UnregisterExt(1)
	for _, content := range []string{"", "\x00\x00\x00\x07", "\x07", "\xc0", "\xd4\x01\x02", "\xd4\x80\x02"} {
		requireAsTheLibrary(t, extension{content})
		assert.Equal(t, extension{content}, roundTrip(t, c, extension{content}))
	}
}

// The library would take the embedded time's binary methods, and lose the name.
func TestOwnTextMethodsBeatEmbeddedBinaryOnes(t *testing.T) {
	assert.Equal(t, ownText{Name: "ann"}, roundTrip(t, Default(of[ownText]()), ownText{time.Unix(1, 0), "ann", secret}))
}

func TestATypeMayWriteNothing(t *testing.T) {
	assert.Equal(t, make([]none, 2), roundTrip(t, Msgpack(of[[]none]()), []none{{1}, {2}}))
}

func TestHalfAMarshalerIsRefusedBeforeAnyValue(t *testing.T) {
	for want, typ := range map[string]reflect.Type{
		"own EncodeMsgpack but no DecodeMsgpack":     of[encodeOnly](),
		"field V[]: codec.encodeOnly has its own":    of[struct{ V []encodeOnly }](),
		"own MarshalMsgpack but no UnmarshalMsgpack": of[marshalOnly](),
		"own MarshalBinary but no UnmarshalBinary":   of[halfOwn](),
	} {
		require.ErrorContains(t, Default(typ).Err(), want)
		require.ErrorContains(t, Fieldwise(typ, nil, nil).Err(), want)
	}
}

// stampedWith inherits its methods, as a generic type.
type stampedWith[T any] struct {
	time.Time
	V T
}

// These are the terms and bytes of the first release.
func TestTypesWhoseMethodsKeepNothingBackKeepTheirBytes(t *testing.T) {
	type wrapped struct{ Serial }
	at := time.Unix(1, 0)
	for _, tc := range []struct {
		v                  any
		description, bytes string
	}{
		{stampedWith[int]{at, 2}, "struct(Time(time), V(int))", "92 d6ff00000001 02"},
		{struct{ *Serial }{&Serial{1}}, "struct(Serial(optional(custom)))", "91 01"},
		{wrapped{Serial{1}}, "custom", "01"},
		{logged{"a"}, "struct(Name(string))", "91 a161"},
		{level(3), "int", "03"},
		{optional{}, "custom", "c0"},
		{map[time.Time]int{at: 1}, "map(time, int)", "81 d6ff00000001 01"},
		{at.UTC(), "time", "d6ff00000001"},
		{ranking{[]string{"aa", "b"}, nil}, "custom", "82 a26161 00 a162 00"},
	} {
		v := reflect.New(reflect.TypeOf(tc.v)).Elem()
		v.Set(reflect.ValueOf(tc.v))
		data, err := Msgpack(v.Type()).AppendBare(nil, v)
		require.NoError(t, err)
		assert.Equal(t, tc.description, Describe(v.Type()).String())
		assert.Equal(t, unhex(t, tc.bytes), data, tc.description)
	}
}

func TestMapsThatAMethodWritesGiveEqualBytes(t *testing.T) {
	v := bag{[]map[int]string{{-200: "a", -1: "b", 0: "c", 300: "d"}, {2: "e", 1: "f"}}}
	c := Default(of[bag]())
	for range 20 {
		data, err := encode(c, v)
		require.NoError(t, err)
		require.Equal(t, unhex(t, "19 92 84 d1ff38a161 ffa162 00a163 cd012ca164 82 01a166 02a165"), data)
	}
}

func TestAnOrderedMapKeepsItsOrder(t *testing.T) {
	v := ranking{[]string{"zoe", "ann"}, map[string]int{"zoe": 9, "ann": 1}}
	assert.Equal(t, v, roundTrip(t, Default(of[ranking]()), v))
}

func TestTimeKeysAreFoundAgain(t *testing.T) {
	at := time.Unix(1<<35, 7)
	v := map[time.Time]int{{}: 1, at: 2, at.UTC(): 3, time.Unix(5, 0).UTC(): 4, time.Unix(-5, 0).UTC(): 5}
	got := roundTrip(t, Default(of[map[time.Time]int]()), v)
	for key, want := range v {
		assert.Equal(t, want, got[key], key)
	}
}

func TestNilAndSequencesDoNotGetPastAMethodsChecks(t *testing.T) {
	second := func(_ any, err error) error { return err }
	claim := binary.BigEndian.AppendUint32(unhex(t, "c70680 01 dd"), 1<<32-1)
	require.ErrorIs(t, second(bare[several](claim)), errTruncated)
	require.ErrorContains(t, second(bare[required](unhex(t, "c0"))), "no name")
	require.ErrorContains(t, second(bare[required](unhex(t, "c70080"))), "no name")
	require.ErrorContains(t, second(bare[Stamped](unhex(t, "c70080"))), "in place of bytes")
	require.ErrorIs(t, second(bare[verbatim](unhex(t, "d580 0101"))), errTrailing)
}
