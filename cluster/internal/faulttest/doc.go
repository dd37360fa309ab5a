// Package faulttest has only tests. They run NATS nodes, gateways and room servers as processes on
// loopback, kill or freeze some, and then compare every client with its server.
package faulttest
