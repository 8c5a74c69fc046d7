package fault

// Failures of the system routes.
var ProcessNotFound = Code{"PROCESS_NOT_FOUND", 404}
