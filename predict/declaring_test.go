package predict_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestWhatIsNotSharedNamesTheRemedy(t *testing.T) {
	n := must(facet.New(schema.Must(schema.Share(place, schema.Acked), move.Entry()), facet.Config{}))
	defer n.Close()
	assert.ErrorContains(t, second(predict.Smooth(n, posed)), "add a schema.Share")
	assert.ErrorContains(t, move.Drive(n, predict.Rig{For: prop.Tag(), State: []ecs.ID{place}}, func(predict.Step[stick]) {}), "its kind's Entry")
	assert.ErrorContains(t, predict.NewInput[int]("other").Set(n, 1), "add its Entry")
}

func TestAServerThatIgnoresAnInputIsToldOnce(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*facet.Net)
		reports int
	}{
		"no call":     {func(*facet.Net) {}, 1},
		"only Smooth": {func(n *facet.Net) { must(predict.Smooth(n, place)) }, 1},
		"Get":         {func(n *facet.Net) { n.OnTick(func(time.Duration) { move.Get(n, 1) }) }, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := newLab(t, setup{})
			defer l.Close()
			l.server = &peer{Node: l.Add(must(facet.Serve(l.schema, l.cfg, l.ln)), tick), lab: l}
			l.peers = append(l.peers, l.server)
			var reports []error
			l.server.OnError(func(err error) { reports = append(reports, err) })
			c.prepare(l.server.Net)
			l.run(2 * time.Second)
			require.Empty(t, reports, "nobody has sent an input")

			l.join().push(stick{X: 1})
			l.join()
			l.run(3 * time.Second)
			require.Len(t, reports, c.reports, name)
			for _, err := range reports {
				assert.ErrorIs(t, err, facet.ErrMisuse)
				assert.ErrorContains(t, err, `input "move"`)
				assert.ErrorContains(t, err, "Drive on the server")
			}
		})
	}
}
