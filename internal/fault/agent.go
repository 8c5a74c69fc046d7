package fault

// Failures of the agent loop.
var (
	AmbiguousTarget  = Code{"AMBIGUOUS_TARGET", 409}
	StaleSnapshot    = Code{"STALE_SNAPSHOT", 409}
	UnexpectedDialog = Code{"UNEXPECTED_DIALOG", 409}
	// UnsuitableTarget is an element that cannot do what was asked, such as a button to fill.
	UnsuitableTarget = Code{"UNSUITABLE_TARGET", 422}
	// ActionFailed is input that was sent and did not have its effect.
	ActionFailed = Code{"ACTION_FAILED", 409}
)
