package fault

// Failures of sending files to a terminal.
var (
	DropNotFound = Code{"DROP_NOT_FOUND", 404}
	UploadGap    = Code{"UPLOAD_GAP", 409}
)
