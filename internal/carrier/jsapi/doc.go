// Package jsapi is how the carriers call a browser: promises, exceptions, bytes and URLs.
// Outside GOOS=js it is empty.
package jsapi
