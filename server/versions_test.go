package server

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePastGivesEachRecentVersionAndNeverAWrongOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var p past
	var rows [3]latest
	truth := map[uint64][len(rows)][]byte{} // by sequence number
	var needed uint64
	for seq := uint64(1); seq < 2000; seq++ {
		if seq%500 < 200 { // at other times only pastSpan lets versions go
			needed = seq - min(seq, 10)
		}
		now := truth[seq-1]
		for range rng.IntN(3) {
			row := rng.IntN(len(rows))
			now[row] = bytes.Repeat([]byte{byte(seq)}, 1+rng.IntN(2*shortValue))
			p.replace(&rows[row], seq, now[row], needed)
		}
		truth[seq] = now

		var versions [len(rows)]version
		for i := range rows {
			rows[i].read(&versions[i])
		}
		asOf := seq - rng.Uint64N(min(seq, 2*pastSpan>>rng.IntN(6)))
		p.rewind(versions[:], asOf, 0)
		for i, v := range versions {
			want := truth[asOf][i]
			if v.seq != 0 {
				require.Equal(t, want, v.data)
			} else {
				require.True(t, want == nil || asOf < needed || seq-asOf > pastSpan, "row %d as of %d, at %d", i, asOf, seq)
			}
		}
	}
}
