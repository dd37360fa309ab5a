package predict_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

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
