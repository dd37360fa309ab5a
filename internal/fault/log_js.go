// Package fault logs the errors that have no caller to return to and no handler.
package fault

import "log"

// Log reports err, which came from source. Package slog would add 0.14 MB to a page's download,
// and a program that calls slog.SetDefault gets package log's lines there anyway.
func Log(source string, err error) { log.Printf("ERROR %s error=%q", source, err) }
