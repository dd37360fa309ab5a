//go:build !js

// Package fault logs the errors that have no caller to return to and no handler.
package fault

import "log/slog"

// Log reports err, which came from source.
func Log(source string, err error) { slog.Error(source, "error", err) }
