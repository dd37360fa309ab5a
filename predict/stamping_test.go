package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/session/clientside"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/internal/wire"
)

// heardStamp is a stamp, read as the guide describes it.
type heardStamp struct{ tick, frame, datagrams, applied uint64 }

// stampReader notes the stamps that reach a client, and what it applied before each.
type stampReader struct {
	clientside.Timeline
	frame, datagrams uint64
	onStamp          func(heardStamp)
}

func (s *stampReader) Applied(buf []byte) {
	s.Timeline.Applied(buf)
	if h := wire.PeekHeader(buf); h.Kind == wire.Datagram {
		s.datagrams++
	} else {
		s.frame = h.Seq
	}
}

func (s *stampReader) FromServer(body []byte) {
	s.Timeline.FromServer(body)
	r := wire.NewReader(body[1:])
	at, seq := r.Uvarint(), r.Uvarint()
	s.onStamp(heardStamp{tick: at, frame: seq - r.Uvarint(), datagrams: r.Uvarint() >> 1, applied: at + uint64(r.Varint())})
	s.datagrams = 0
}

func TestEverySendIsStampedWithWhatItHeldEvenIfThatIsNothing(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		game := access.Of[*extension.Net](l.me.Net)
		heard := &stampReader{Timeline: game.Client.Timeline(), onStamp: func(heardStamp) {}}
		game.Client.SetTimeline(heard)
		l.spawn(walker, l.me)
		var stamps, most uint64
		heard.onStamp = func(s heardStamp) {
			now := l.server.Tick()
			require.Equal(l, heardStamp{tick: now, frame: heard.frame, datagrams: heard.datagrams, applied: now}, s)
			stamps++
			most = max(most, s.datagrams)
		}
		l.run(time.Second)
		assert.InDelta(l, 20, stamps, 1)
		assert.Zero(l, most)

		for range 20 {
			load.Add(l.server.World(), prop.Spawn(l.server.Net, nil))
		}
		l.run(time.Second)
		assert.Greater(l, most, uint64(1))
	})
}
