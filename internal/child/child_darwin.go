package child

import "syscall"

// macOS has no parent-death signal. Chromium still ends when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}

func becomeSubreaper() bool { return false }
