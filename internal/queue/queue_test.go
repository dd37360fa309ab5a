package queue

import (
	"context"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRingMatchesASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var ring Ring[int]
	var model []int
	for i := range 5000 {
		if len(model) == 0 || rng.IntN(5) < 3 {
			ring.Push(i)
			model = append(model, i)
			require.Equal(t, i, *ring.Back())
		} else {
			require.Equal(t, model[0], ring.Pop())
			model = model[1:]
		}
		require.Equal(t, len(model), ring.Len())
	}
	for _, want := range model {
		require.Equal(t, want, ring.Pop())
	}
	assert.Empty(t, ring.slots, "a burst's memory is given back")
}

func TestInboxKeepsArrivalOrderAndShedsOldDatagrams(t *testing.T) {
	b := NewInbox(2)
	for _, c := range []byte("aBcDe") { // lower case for datagrams
		b.Put([]byte{c}, c >= 'a')
	}
	b.End(io.EOF)
	b.Put([]byte("late"), false)

	var got []byte
	for {
		data, _, err := b.Take(t.Context())
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			break
		}
		got = append(got, data...)
	}
	assert.Equal(t, "BcDe", string(got))
}

func TestInboxWakesATakerForEachMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const takers = 8
		b := NewInbox(1)
		errs := make(chan error, takers)
		for range takers {
			go func() {
				_, _, err := b.Take(context.Background())
				errs <- err
			}()
		}
		synctest.Wait()
		for range takers {
			b.Put(nil, false)
		}
		for range takers {
			require.NoError(t, <-errs)
		}
	})
}
