package msg

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAShareHasEndedAsSoonAsItsTargetHasUnlessItWasPaused(t *testing.T) {
	target, end := context.WithCancel(t.Context())
	lasts, pause := context.WithCancelCause(t.Context())
	grant := &Grant{Lasts: lasts, TargetLasts: target}
	assert.False(t, grant.Ended())
	end()
	assert.True(t, grant.Ended())
	pause(ErrSharePaused)
	assert.False(t, grant.Ended())
}
