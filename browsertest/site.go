package browsertest

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const index = `<!doctype html>
<meta charset="utf-8">
<link rel="icon" href="data:,">
<body>
<script src="wasm_exec.js"></script>
<script>
const go = new Go();
WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject).then(r => go.run(r.instance));
</script>
`

// Build compiles a main package, named as for go build, to wasm. The handler serves it as
// /main.wasm, with Go's /wasm_exec.js and, at /, an empty page that runs it.
func Build(t testing.TB, pkg string) http.Handler {
	t.Helper()
	dir := t.TempDir()
	goWasm(t, "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "main.wasm"), pkg)
	loader, err := os.ReadFile(filepath.Join(goWasm(t, "env", "GOROOT"), "lib", "wasm", "wasm_exec.js"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wasm_exec.js"), loader, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(index), 0o600))
	return http.FileServer(http.Dir(dir))
}

func goWasm(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	require.NoError(t, err, "go %s", strings.Join(args, " "))
	return strings.TrimSpace(string(out))
}
