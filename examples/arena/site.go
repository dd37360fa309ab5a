package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed web
var web embed.FS

const clientPackage = "github.com/facet/facet/examples/arena/client"

// policy lets only the site's own scripts run: a second guard, should markup ever reach the page.
const policy = "script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'"

// buildSite compiles the client, and returns a handler for it and its page. A released game would
// do this ahead of time, and serve the files.
func buildSite(ctx context.Context) (http.Handler, error) {
	dir, err := os.MkdirTemp("", "arena")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the site is served from memory
	wasm := filepath.Join(dir, "client.wasm")
	if _, err := goWasm(ctx, "build", "-ldflags=-s -w", "-o", wasm, clientPackage); err != nil {
		return nil, err
	}
	root, err := goWasm(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	pages, err := fs.Sub(web, "web")
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	built := time.Now()
	mux.Handle("GET /", http.FileServerFS(pages))
	// The loader must come from the Go that built the client.
	for _, file := range []string{wasm, filepath.Join(root, "lib", "wasm", "wasm_exec.js")} {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		mux.HandleFunc("GET /"+filepath.Base(file), func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, file, built, bytes.NewReader(data))
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-cache") // a stale client would have a stale schema
		mux.ServeHTTP(w, r)
	}), nil
}

func goWasm(ctx context.Context, args ...string) (string, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("building the client, which needs Go and the arena's directory: %w\n%s", err, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}
