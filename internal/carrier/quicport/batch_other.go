//go:build !linux

package quicport

import "net"

// readInBatches returns conn as it is, since only Linux has a batchSocket.
func readInBatches(conn *net.UDPConn) (net.PacketConn, error) { return conn, nil }
