package quick

import "syscall"

// macOS has no /proc to read the arguments from, so its commands all start as usual.

func pause() { _ = syscall.Select(0, nil, nil, nil, &syscall.Timeval{Usec: 1000}) }
