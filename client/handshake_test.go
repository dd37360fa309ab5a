package client_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

// end is the calls that a server and a client both have.
type end interface {
	GenerateHandshake() handshake.Info
	VerifyHandshake(handshake.Info) error
	EncodeComponent(ecs.ID) (int, error)
	DecodeComponent(int) (ecs.ID, bool)
	GetSharedCount() int
	RegisterCustomID(*globalid.CustomID) error
	SetSerdes(ecs.ID, serdes.AnyCodec) error
	RemoveSerdes(ecs.ID) error
	SetPreprocessor(ecs.ID, serdes.AnyPreprocessor) error
	RemovePreprocessor(ecs.ID) error
}

var spelled = serdes.Preprocess(
	func(v int32) (string, error) { return fmt.Sprint("number ", v), nil },
	func(s string) (v int32, err error) { _, err = fmt.Sscanf(s, "number %d", &v); return v, err })

func TestBothEndsNumberComponentsAlike(t *testing.T) {
	srv := inmemory.New(t, schema.Share(x), schema.Share(likes), schema.Share(flag))
	c := inmemory.New(t, schema.Share(flag, schema.Once), schema.Share(x, schema.To(filter.Owner)), schema.Share(likes)).Add()
	require.NoError(t, srv.VerifyHandshake(c.GenerateHandshake()), "order, modes and filters do not matter")
	for _, ends := range [][2]end{{srv, c}, {c, srv}} {
		require.Equal(t, 3, ends[0].GetSharedCount())
		for n := range 5 {
			id, ok := ends[0].DecodeComponent(n)
			if require.Equal(t, n >= 1 && n <= 3, ok); ok {
				back, err := ends[1].EncodeComponent(id)
				require.NoError(t, err)
				require.Equal(t, n, back)
			}
		}
		_, err := ends[0].EncodeComponent(text)
		require.ErrorIs(t, err, schema.ErrNotShared)
	}
}

func TestAChangeToOneEndShowsInTheHandshake(t *testing.T) {
	r := inmemory.New(t, schema.Share(x), schema.Share(position))
	a, untouched := r.Add(), r.Add()
	r.Must(a.SetPreprocessor(x, spelled))
	r.Must(a.SetSerdes(position, serdes.Quantized[inmemory.Vec](1)))
	r.Must(a.RegisterCustomID(globalid.NewCustomID("seat", nil)))
	for _, err := range []error{r.VerifyHandshake(a.GenerateHandshake()), a.VerifyHandshake(r.GenerateHandshake())} {
		require.ErrorIs(t, err, handshake.ErrMismatch)
		for _, name := range []string{`"x"`, "position", "seat"} {
			require.ErrorContains(t, err, name)
		}
	}
	r.Must(r.VerifyHandshake(untouched.GenerateHandshake()))
}

func TestTheCodecIsForThePreprocessorsOutput(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable))
	a, e := r.Join(), r.Spawn(nil)
	for _, side := range []end{r, a} {
		r.Must(side.SetPreprocessor(x, spelled))
		require.ErrorIs(t, side.SetSerdes(x, serdes.Varint[int32]()), schema.ErrCodec)
		r.Must(side.SetSerdes(x, serdes.Bytes[string]()))
	}
	x.Set(r.World, e, 42)
	r.Tick()
	require.Contains(t, string(a.Frame), "number 42")
	require.EqualValues(t, 42, inmemory.Get(a, e, x))
}

func TestRemovingACodecOrPreprocessorRestoresTheDefault(t *testing.T) {
	r := inmemory.New(t, schema.Share(x), schema.Share(y))
	plain := r.Add().GenerateHandshake()
	for _, side := range []end{r, r.Add()} {
		r.Must(errors.Join(side.SetSerdes(y, serdes.Varint[int32]()), side.RemoveSerdes(y),
			side.SetSerdes(x, serdes.Varint[int32]()), side.SetPreprocessor(x, spelled),
			side.SetSerdes(x, serdes.Bytes[string]()), side.RemovePreprocessor(x)))
		r.Must(side.VerifyHandshake(plain))
	}
}

func TestCodecsAreFrozenByTheFirstHandshakeOrBuffer(t *testing.T) {
	for name, use := range map[string]func(*inmemory.Game, *inmemory.Player){
		"generated, then verified": func(r *inmemory.Game, a *inmemory.Player) { r.Must(a.VerifyHandshake(r.GenerateHandshake())) },
		"verified, as generated":   func(r *inmemory.Game, a *inmemory.Player) { r.Must(r.VerifyHandshake(a.GenerateHandshake())) },
		"a full state":             func(r *inmemory.Game, a *inmemory.Player) { a.Receive(r.Full(a)) },
		"an update":                func(r *inmemory.Game, _ *inmemory.Player) { r.Tick() },
	} {
		r := inmemory.New(t, schema.Share(x))
		a := r.Join()
		use(r, a)
		for _, side := range []end{r, a} {
			for _, err := range []error{
				side.SetSerdes(x, serdes.Varint[int32]()), side.RemoveSerdes(x), side.SetPreprocessor(x, spelled),
				side.RemovePreprocessor(x), side.RegisterCustomID(globalid.NewCustomID("late", nil)),
			} {
				require.ErrorIs(t, err, schema.ErrFrozen, name)
			}
		}
	}
}

func TestCodecsCanChangeUntilABufferIsMade(t *testing.T) {
	for _, mode := range []schema.Mode{schema.Reliable, schema.Unreliable, schema.Once, schema.Acked} {
		r := inmemory.New(t, schema.Share(x, mode), schema.Share(y, mode, schema.Preprocessor(spelled)),
			schema.Share(likes, mode), schema.Share(text, mode))
		e := r.Spawn(nil)
		for v := range int32(2) {
			x.Set(r.World, e, 41+v)
			y.Set(r.World, e, 42+v)
			likes.Set(r.World, e, e, 43+v)
			text.Set(r.World, e, "untouched")
			r.Collect() // for nobody
		}
		a := r.Join()
		require.ErrorIs(t, a.Apply([]byte{1}), client.ErrBadBuffer)
		for _, side := range []end{r, a} {
			r.Must(errors.Join(side.SetPreprocessor(x, spelled), side.RemovePreprocessor(y), side.SetSerdes(likes, serdes.Varint[int32]())))
		}
		r.Tick()
		liked, _ := likes.Get(a.World, a.Copy(e), a.Copy(e))
		require.Equal(t, []int32{42, 43, 44}, []int32{inmemory.Get(a, e, x), inmemory.Get(a, e, y), liked})
		require.Equal(t, "untouched", inmemory.Get(a, e, text))
	}
}

// Every method that can fail is found by reflection, so that a new one cannot be forgotten.
func TestAfterCloseOnlyQuestionsSucceed(t *testing.T) {
	r := inmemory.New(t, schema.Share(inmemory.X))
	p := r.Join()
	r.Close()
	p.Close()
	for end, closed := range map[any]error{r.Server: server.ErrClosed, p.Client: client.ErrClosed} {
		for method, call := range reflect.ValueOf(end).Methods() {
			results := call.Type().NumOut()
			if results == 0 || call.Type().Out(results-1) != reflect.TypeFor[error]() ||
				method.Name == "EncodeComponent" || method.Name == "VerifyHandshake" {
				continue
			}
			var args []reflect.Value
			for in := range call.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			err, _ := reflect.TypeAssert[error](call.Call(args)[results-1])
			assert.ErrorIs(t, err, closed, "%T.%s", end, method.Name)
		}
	}
}
