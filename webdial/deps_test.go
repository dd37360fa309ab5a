//go:build !js

package webdial_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBrowserClientLinksNoNetworkLibrary(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".", "..", "../client", "../predict", "../interest")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	list.Stderr = t.Output()
	out, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, strings.Fields(string(out)), "github.com/facet/facet/internal/carrier/jsapi")
	for dep := range strings.FieldsSeq(string(out)) {
		assert.NotRegexp(t, `quic-go|coder/websocket|^net/http|^crypto/tls|^log/slog`, dep)
	}
}
