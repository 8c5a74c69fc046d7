// Package quick hands a `troupe browser` or `troupe terminal` command to a running
// local server before the rest of the program has initialised, which takes several
// times as long as the command. The server runs it with the same code, or declines,
// and then the program starts as usual.
//
// Go initialises a package as soon as its imports are, so this one must import
// nothing that comes after syscall: not even strings.
package quick

import "syscall"

// Sent is the socket of a command that the server is still running, or 0.
// Whoever goes on with it passes what it reads to Deliver.
var Sent int

// Frame is the body that answers a command: its exit code, and each stream after its length.
func Frame(code int, stderr, stdout string) []byte {
	frame := []byte{byte(code)}
	for _, stream := range []string{stderr, stdout} {
		n := len(stream)
		frame = append(append(frame, byte(n>>24), byte(n>>16), byte(n>>8), byte(n)), stream...)
	}
	return frame
}

const brokenOff = "the server went away before it answered, so the command may or may not have run; look at the page or the screen before you try again\n"

// Deliver prints the server's whole response. It reports false if the server declined the command.
func Deliver(response []byte) (code int, ran bool) {
	const statusAt = len("HTTP/1.1 ")
	if len(response) >= statusAt+3 && string(response[statusAt:statusAt+3]) != "200" {
		return 0, false
	}
	for len(response) > 4 && string(response[:4]) != "\r\n\r\n" {
		response = response[1:]
	}
	if len(response) > 4 {
		stderr, rest, _ := cutStream(response[5:])
		if stdout, _, whole := cutStream(rest); whole {
			writeAll(syscall.Stderr, stderr)
			if !writeAll(syscall.Stdout, stdout) {
				return 1, true
			}
			return int(response[4]), true
		}
	}
	writeAll(syscall.Stderr, []byte(brokenOff))
	return 1, true
}

func cutStream(data []byte) (stream, rest []byte, whole bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	end := 4 + (int(data[0])<<24 | int(data[1])<<16 | int(data[2])<<8 | int(data[3]))
	if end > len(data) {
		return nil, nil, false
	}
	return data[4:end], data[end:], true
}

func writeAll(fd int, data []byte) bool {
	for len(data) > 0 {
		switch n, err := syscall.Write(fd, data); err {
		case nil:
			data = data[n:]
		case syscall.EAGAIN:
			// A parent may have left the stream non-blocking.
			pause()
		case syscall.EINTR:
		default:
			return false
		}
	}
	return true
}
