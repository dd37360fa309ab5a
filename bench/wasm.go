package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/facet/facet/internal/dev/bench/report"
)

const (
	wasmClient = "github.com/facet/facet/bench/internal/wasmclient"
	maxGzipMB  = 1.7
	megabyte   = 1e6
)

// runWasm weighs a minimal browser client, as a site would ship it.
func runWasm(ctx context.Context, _ options, out *report.Report) (err error) {
	dir, err := os.MkdirTemp("", "facet-wasm")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := filepath.Join(dir, "client.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", file, wasmClient)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	build.Stderr = out.Notes
	if err := build.Run(); err != nil {
		return fmt.Errorf("building the wasm client, which needs go and this module's source: %w", err)
	}
	program, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	if _, err := packer.Write(program); err != nil {
		return err
	}
	if err := packer.Close(); err != nil {
		return err
	}
	out.Value("wasm_mb", float64(len(program))/megabyte)
	out.Target("gzip_mb", float64(packed.Len())/megabyte, maxGzipMB)
	return nil
}
