package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

func TestAnInputTravelsByTheCodecThatItNames(t *testing.T) {
	throttle := predict.NewInput[float64]("throttle", predict.Serdes(serdes.Quantized[float64](0.5)))
	n := must(facet.New(schema.Must(throttle.Entry()), facet.Config{}))
	defer n.Close()
	require.NoError(t, throttle.Set(n, 1.4))
	for range 60 {
		require.NoError(t, n.Update(time.Second/60))
	}
	assert.InDelta(t, 1.5, first(throttle.Get(n, n.Me().ID)), 0)
}

func TestBadOptionsOfAnInputAreNamed(t *testing.T) {
	for want, option := range map[string]predict.InputOption{
		"is nil": nil, "not for int": predict.Serdes(serdes.Msgpack[string]()), "codec": predict.Serdes(nil),
	} {
		assert.ErrorContains(t, second(schema.New(predict.NewInput[int]("in", option).Entry())), want)
	}
}

func TestDriveNeedsAStep(t *testing.T) {
	inLab(t, setup{local: true}, func(l *lab) {
		err := move.Drive(l.me.Net, predict.Rig{For: prop.Tag(), State: []ecs.ID{place}}, nil)
		assert.ErrorIs(t, err, facet.ErrMisuse)
	})
}
