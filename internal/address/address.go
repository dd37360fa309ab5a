// Package address reads the addresses that people type after --connect and the facet command.
package address

import (
	"net"
	"strconv"
	"strings"
)

// Split returns the addresses of a list with commas between. A bare host gets port, and a URL is
// left for its carrier to read.
func Split(list string, port int) []string {
	addrs := strings.Split(list, ",")
	for i, addr := range addrs {
		addr = strings.TrimSpace(addr)
		if _, _, err := net.SplitHostPort(addr); err != nil && addr != "" && !strings.Contains(addr, "/") {
			addr = net.JoinHostPort(strings.Trim(addr, "[]"), strconv.Itoa(port))
		}
		addrs[i] = addr
	}
	return addrs
}
