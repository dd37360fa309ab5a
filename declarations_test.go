package facet_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

func TestAClientWhoseDeclarationsDifferIsRefusedAndToldWhich(t *testing.T) {
	odd := ecs.NewComponent[point]("odd")
	message := facet.NewMessage[int32]("odd", facet.ToServer).Entry()
	for name, ends := range map[string][2]schema.Entry{
		"a kind's components":  {facet.NewKind("odd", score, place).Entry(), facet.NewKind("odd", score).Entry()},
		"an input's layout":    {predict.NewInput[point]("odd").Entry(), predict.NewInput[[3]float32]("odd").Entry()},
		"a message's type":     {message, facet.NewMessage[string]("odd", facet.ToServer).Entry()},
		"its direction":        {message, facet.NewMessage[int32]("odd", facet.BothWays).Entry()},
		"its channel":          {message, facet.NewMessage[int32]("odd", facet.ToServer, facet.Unreliable()).Entry()},
		"a request's reply":    {facet.NewRequest[bool, bool]("odd", facet.ToServer).Entry(), facet.NewRequest[bool, int8]("odd", facet.ToServer).Entry()},
		"a value's writers":    {schema.Share(odd, schema.OwnerWritable), schema.Share(odd, schema.ViewerWritable)},
		"a field's writers":    {schema.Share(odd, schema.Field("X", schema.OwnerWritable)), schema.Share(odd, schema.Field("Y", schema.OwnerWritable))},
		"the codec of a field": {schema.Share(odd), schema.Share(odd, schema.Field("X", schema.Serdes(serdes.Quantized[float32](1))))},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.schema = schema.Must(schema.Share(score), schema.Share(place), ends[0])
				l.serve(facet.Config{})
				l.join("alike")
				l.schema = schema.Must(schema.Share(score), schema.Share(place), ends[1])
				why := l.try(facet.Join{}).gone
				require.ErrorIs(l, why, facet.Mismatch)
				require.ErrorContains(l, why, "odd")
			})
		})
	}
}

// The hash is the same in every process and on every platform, whatever the width of its int.
func TestTheHandshakeOfAWholeGameIsFixed(t *testing.T) {
	type inventory struct {
		Slots  map[string][]int
		Weight uint
		Found  time.Time
		Next   *inventory
		Padded struct {
			A int8
			B float64
		}
	}
	bag := ecs.NewComponent[inventory]("bag")
	game, err := facet.New(schema.Must(
		schema.Share(bag), schema.Share(ecs.NewComponent[int]("count"), schema.Delta, schema.Serdes(serdes.Varint[int]())),
		schema.Share(ecs.NewComponent[[2]float32]("at"), schema.OwnerWritable, schema.Serdes(serdes.Quantized[[2]float32](0.1))),
		schema.Share(pairs.ChildOf), facet.NewKind("hero", bag).Entry(), predict.NewInput[int]("move").Entry(),
		facet.NewMessage[uint]("wave", facet.BothWays).Entry(), facet.NewRequest[string, []int]("shop", facet.ToServer).Entry(),
	), facet.Config{})
	require.NoError(t, err)
	defer game.Close()
	data, err := game.Server().GenerateHandshake().MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, "e2d2a7add24b231ac832f01f65f9e4b96debad17a8319fceb3adacec305a2e99", fmt.Sprintf("%x", sha256.Sum256(data)))
}
