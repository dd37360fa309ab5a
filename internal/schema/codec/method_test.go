package codec

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/vmihailenco/msgpack/v5"
)

// This test tells if a compiler stops marking the methods that it writes itself.
func TestDeclaredMethodsAreToldFromPromotedOnes(t *testing.T) {
	type (
		first  struct{ none } // its methods are small enough to be inlined
		second struct {
			N int
			viaPointer
		}
	)
	for typ, want := range map[reflect.Type]bool{
		of[Serial](): true, of[account](): true, of[viaPointer](): true, of[none](): true,
		of[generic[string]](): true, of[generic[*int]](): true,

		of[first](): false, of[second](): false, of[struct{ *Serial }](): false,
		of[struct{ generic[string] }](): false, of[struct{ msgpack.CustomEncoder }](): false, of[vec](): false,
	} {
		assert.Equal(t, want, writeStream.declaredBy(typ), "%v", typ)
		assert.Equal(t, want, readStream.declaredBy(typ), "%v", typ)
	}
}
