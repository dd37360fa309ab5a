package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/facet/facet/predict"
)

func TestAPlayerOnASlowLinkIsRewoundOnlyToTheLimitThatTheGameSet(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		short := must(predict.Rewind(l.server.Net, place, 6*tick))
		e := l.spawn(prop, nil)
		l.glide(e)
		l.run(time.Second)
		behind := func(past *predict.Past[vec]) float64 { return l.truth(e).X - first(past.SeenBy(l.me.Me().ID, e)).X }
		assert.Greater(l, behind(l.server.past), 12*stride)
		assert.InDelta(l, 6*stride, behind(short), 1e-3)
	})
}
