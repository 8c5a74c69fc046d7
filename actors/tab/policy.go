package tab

import (
	"cmp"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// expectation is what the step that is running allows of dialogs.
type expectation struct {
	// policy is nil once the first dialog has spent it.
	policy     *web.DialogPolicy
	unexpected *web.Dialog
}

// answer says what to do with a dialog.
func (e *expectation) answer(dialog web.Dialog) (accept bool, promptText string) {
	policy := e.policy
	e.policy = nil
	if policy == nil || !policy.Matches(dialog) {
		e.unexpected = cmp.Or(e.unexpected, &dialog)
		return false, ""
	}
	return policy.Action == "accept", policy.PromptText
}

// withDialogPolicy does a step's work, beside the actor, and fails it if the page
// showed a dialog that the policy does not cover.
func (t *tab) withDialogPolicy(policy *web.DialogPolicy, acts bool, work func() error) error {
	t.self.Do(func() { t.dialogs.expected = &expectation{policy: policy} })
	err := work()
	met := make(chan *web.Dialog, 1)
	t.self.Do(func() {
		met <- t.dialogs.expected.unexpected
		t.dialogs.expected = nil
	})
	var dialog *web.Dialog
	select {
	case dialog = <-met:
	case <-t.self.Life().Done():
	}
	if dialog == nil {
		return err
	}
	failure := fault.UnexpectedDialog.New("the page showed a %s dialog, %.200q, which was dismissed; to answer it, give a dialog policy", dialog.Type, dialog.Message).
		With("dialog", dialog)
	switch {
	case !acts:
		return failure
	case err != nil:
		return failure.With("outcome", fault.From(err).Details["outcome"])
	default:
		return failure.With("outcome", web.Completed)
	}
}
