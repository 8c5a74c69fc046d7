package proxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Only an established socket counts: one that is closing is reported as root's.
const established = 1

// isOwnUser reports whether the other end of a loopback connection is this user's.
func isOwnUser(_ context.Context, conn net.Conn) bool {
	peer, self := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
	uid, found := ownerByNetlink(peer, self)
	if !found {
		uid, found = ownerByProc(peer, self)
	}
	return found && uid == os.Geteuid()
}

// socketID, diagRequest and diagAnswer are the structures of sock_diag(7).
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      uint64
}

type diagRequest struct {
	Header                          unix.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              socketID
}

type diagAnswer struct {
	Header              unix.NlMsghdr
	Family, State, _, _ uint8
	ID                  socketID
	_                   [3]uint32
	UID                 uint32
}

// ownerByNetlink costs the same however many sockets the machine has.
func ownerByNetlink(from, to *net.TCPAddr) (uid int, found bool) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)

	const anyCookie = ^uint64(0)
	request := diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: 1 << established, ID: socketID{Cookie: anyCookie}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], uint16(from.Port))
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], uint16(to.Port))
	copy(request.ID.Source[:], from.IP.To4())
	copy(request.ID.Destination[:], to.IP.To4())
	packet, _ := binary.Append(nil, binary.NativeEndian, request)
	if _, err := unix.Write(fd, packet); err != nil {
		return 0, false
	}

	// The kernel has answered by the time the write returns.
	var answer diagAnswer
	packet = make([]byte, binary.Size(answer))
	if _, err := unix.Read(fd, packet); err != nil {
		return 0, false
	}
	_, _ = binary.Decode(packet, binary.NativeEndian, &answer)
	return int(answer.UID), answer.Header.Type == unix.SOCK_DIAG_BY_FAMILY && answer.State == established
}

// ownerByProc serves kernels and sandboxes that lack sock_diag.
func ownerByProc(from, to *net.TCPAddr) (uid int, found bool) {
	table, err := os.Open("/proc/net/tcp")
	if err != nil {
		return 0, false
	}
	defer table.Close()
	spell := func(a *net.TCPAddr) string {
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(a.IP.To4()), a.Port)
	}
	wanted := fmt.Sprintf(": %s %s %02X ", spell(from), spell(to), established)
	for rows := bufio.NewScanner(table); rows.Scan(); {
		if _, rest, ok := strings.Cut(rows.Text(), wanted); ok {
			const uidColumn = 3
			uid, err := strconv.Atoi(strings.Fields(rest)[uidColumn])
			return uid, err == nil
		}
	}
	return 0, false
}
