package main

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestEveryModuleRunsEvenAfterAFailure(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"broken/go.mod":   {Data: []byte("nonsense")},
		"go.mod":          {Data: []byte("module top")},
		"sub/deep/go.mod": {Data: []byte("module deep")},
		"testdata/go.mod": {Data: []byte("module fixture")},
		".cache/go.mod":   {Data: []byte("module hidden")},
	}))
	var out strings.Builder
	require.ErrorContains(t, each(root, []string{"go", "list", "-m"}, &out, io.Discard), "broken")
	require.Equal(t, []string{"top", "deep"}, strings.Fields(out.String()))
}

func TestATreeWithNoModuleFails(t *testing.T) {
	require.ErrorContains(t, each(t.TempDir(), []string{"go", "version"}, io.Discard, io.Discard), "no go.mod")
}
