package fault

// Failures that a client finds by itself. No server answers with them.
var (
	Usage          = Code{"USAGE", 400}
	UnknownCommand = Code{"UNKNOWN_COMMAND", 404}
	NoServer       = Code{"NO_SERVER", 503}
	NotAnswering   = Code{"NOT_ANSWERING", 504}
	NothingOpen    = Code{"NOTHING_OPEN", 404}
	EnginePinned   = Code{"ENGINE_PINNED", 409}
	Unclear        = Code{"DESCRIPTION_UNCLEAR", 409}
	NoModel        = Code{"NO_MODEL", 401}
	Failed         = Code{"FAILED", 422}
)
