package admission

import (
	"net/netip"
)

// Site returns the IPv4 address or IPv6 /64 of a client at an IP address, with or without a port.
// It is invalid for any other kind of address, and for loopback if that is exempt.
func Site(client string, exemptLoopback bool) netip.Addr {
	addr, _ := netip.ParseAddr(client) // as a proxy's middleware leaves it; invalid otherwise
	if withPort, err := netip.ParseAddrPort(client); err == nil {
		addr = withPort.Addr()
	}
	switch addr = addr.Unmap(); {
	case exemptLoopback && addr.IsLoopback():
		return netip.Addr{}
	case addr.Is6():
		return netip.PrefixFrom(addr, ipv6SiteBits).Masked().Addr()
	}
	return addr
}
