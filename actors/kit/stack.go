package kit

// goDeep is the go statement for work that will need a deep stack. Growing a stack means copying
// and walking it, so that is done once, while it is empty, and not at each doubling.
func goDeep(work func()) {
	go func() {
		growStack(0)
		work()
	}()
}

//go:noinline
func growStack(at int) byte {
	var frame [12 << 10]byte
	return frame[at]
}

// dispatcher runs mailboxes as Proto.Actor's default does, but with goDeep.
type dispatcher struct{}

func (dispatcher) Schedule(run func()) { goDeep(run) }
func (dispatcher) Throughput() int     { return 300 }
