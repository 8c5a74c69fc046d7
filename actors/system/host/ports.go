package host

import (
	"cmp"
	"context"
	"slices"
	"syscall"

	"github.com/shirou/gopsutil/v4/net"

	"github.com/troupe-project/troupe/actors/msg"
)

// Ports lists listening TCP sockets and unconnected UDP ones.
func Ports(ctx context.Context, filter msg.ListPorts) ([]msg.Port, error) {
	sockets, err := net.ConnectionsWithoutUidsWithContext(ctx, "inet")
	if err != nil {
		return nil, err
	}
	readings, err := table(ctx)
	if err != nil {
		return nil, err
	}
	ports := []msg.Port{}
	for _, socket := range sockets {
		port := msg.Port{Port: int(socket.Laddr.Port), Protocol: "tcp", IP: socket.Laddr.IP, PID: int(socket.Pid)}
		if socket.Type == syscall.SOCK_DGRAM && socket.Raddr.Port == 0 {
			port.Protocol = "udp"
		} else if socket.Status != "LISTEN" {
			continue
		}
		if i, found := slices.BinarySearchFunc(readings, port.PID, func(r reading, pid int) int { return r.PID - pid }); found {
			port.Program, port.User = readings[i].Name, readings[i].User
		}
		if passes(filter, port) {
			ports = append(ports, port)
		}
	}
	slices.SortFunc(ports, func(a, b msg.Port) int {
		return cmp.Or(a.Port-b.Port, cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.IP, b.IP))
	})
	return ports, nil
}

func passes(filter msg.ListPorts, port msg.Port) bool {
	return port == msg.Port{
		Port:     cmp.Or(filter.Port, port.Port),
		Protocol: cmp.Or(filter.Protocol, port.Protocol),
		IP:       cmp.Or(filter.IP, port.IP),
		PID:      cmp.Or(filter.PID, port.PID),
		Program:  cmp.Or(filter.Program, port.Program),
		User:     cmp.Or(filter.User, port.User),
	}
}
