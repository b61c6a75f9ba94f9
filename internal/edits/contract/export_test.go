package contract

// These read a lone record, which the program only meets inside a file or another record.

func ParseFinding(data []byte) (Finding, error)       { return parse(data, readFinding) }
func ParseSuggestion(data []byte) (Suggestion, error) { return parse(data, readSuggestion) }
func ParseProposal(data []byte) (Proposal, error)     { return parse(data, readProposal) }
func ParseDecision(data []byte) (Decision, error)     { return parse(data, readDecision) }
