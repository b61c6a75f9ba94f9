package contract

// ParseProposal reads a lone proposal, which the program only meets inside other records.
func ParseProposal(data []byte) (Proposal, error) { return parse(data, readProposal) }
