package tab

import (
	"time"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// watcherGrace is how long a watcher may leave a dialog in the way of a request.
	watcherGrace = time.Second
	// maxUnreported bounds the dialogs that are kept for the next answer.
	maxUnreported = 20
)

// Watched tells a tab whether someone else, such as a CDP client, may answer its dialogs.
type Watched bool

type dialogs struct {
	watched bool
	// open is the dialog that nobody has answered yet.
	open       *web.Dialog
	unreported []web.Dialog
	// expected is set while a step of the agent loop runs.
	expected *expectation
}

func (t *tab) dialogOpened(dialog web.Dialog) {
	t.dialogs.open = &dialog
	t.settleDialog()
}

// settleDialog answers the open dialog, unless it is a watcher's to answer.
func (t *tab) settleDialog() {
	dialog := t.dialogs.open
	switch {
	case dialog == nil:
	case !t.dialogs.watched || (t.dialogs.expected != nil && t.dialogs.expected.policy != nil):
		t.answerDialog()
	case t.running > 0:
		t.self.After(watcherGrace, func() {
			if t.dialogs.open == dialog {
				t.answerDialog()
			}
		})
	}
}

func (t *tab) answerDialog() {
	dialog := *t.dialogs.open
	t.dialogs.open = nil
	if len(t.dialogs.unreported) < maxUnreported {
		t.dialogs.unreported = append(t.dialogs.unreported, dialog)
	}
	// Dismissing beforeunload would cancel the navigation that was asked for.
	accept, promptText := dialog.Type == "beforeunload", ""
	if t.dialogs.expected != nil {
		accept, promptText = t.dialogs.expected.answer(dialog)
	}
	go func() { _ = t.page.AnswerDialog(t.self.Life(), accept, promptText) }()
}

// reportDialogs adds the unreported dialogs to an error, or to an answer that has room for them.
func (t *tab) reportDialogs(answer any, err error) (any, error) {
	unreported := t.dialogs.unreported
	if len(unreported) == 0 {
		return answer, err
	}
	if err != nil {
		t.dialogs.unreported = nil
		return nil, fault.From(err).With("dialogs", unreported)
	}
	if report, ok := answer.(interface{ Report([]web.Dialog) }); ok {
		t.dialogs.unreported = nil
		report.Report(unreported)
	}
	return answer, nil
}
