package browser

import "context"

// session lasts through crashes, until a stop or a restart. Shares end with it.
type session struct {
	life context.Context
	end  context.CancelFunc
}

func (m *memory) beginSession() {
	m.session.life, m.session.end = context.WithCancel(m.supervised)
}

func (m *memory) endSession() {
	if m.session.end != nil {
		m.session.end()
	}
}
