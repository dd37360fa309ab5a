package facet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/schema"
)

func TestOneFieldMayBeTheOwnersToWriteAndAnotherAnyViewers(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must(schema.Share(page, schema.Reliable,
			schema.Field("Title", schema.OwnerWritable), schema.Field("Body", schema.ViewerWritable)))
		srv := l.serve(facet.Config{})
		ann, bob := l.join("ann"), l.join("bob")
		e := srv.spawn(ann)
		page.Add(srv.World(), e)
		l.settle()
		page.Mut(ann.View(), ann.copyOf(srv, e)).Title = "ann's"
		page.Mut(bob.View(), bob.copyOf(srv, e)).Body = "bob's"
		l.settle()
		page.Mut(bob.View(), bob.copyOf(srv, e)).Title = "bob's"
		l.settle()
		want := sheet{Title: "ann's", Body: "bob's"}
		require.Equal(l, want, get(page, srv.World(), e))
		require.Equal(l, want, get(page, ann.View(), ann.copyOf(srv, e)))
		require.Equal(l, want, get(page, bob.View(), bob.copyOf(srv, e)))
		require.EqualValues(l, 1, srv.Stats().Refused.Writes)
	})
}
