package chatapi

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const azureKeyVariable = "AZURE_OPENAI_API_KEY"

// azureQuery is the one query that base_url may have. The value's form is checked so that it cannot be a key.
var azureQuery = regexp.MustCompile(`^api-version=(\d{4}-\d\d-\d\d(-preview)?|preview|latest|v\d)$`)

func isAzureHost(address *url.URL) bool {
	return address.Scheme == "https" && slices.ContainsFunc([]string{".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"},
		func(domain string) bool { return strings.HasSuffix(address.Host, domain) })
}

// isEntraToken recognises a JSON web token, which Azure takes as a bearer token and not as a key.
func isEntraToken(key string) bool {
	return strings.HasPrefix(key, "eyJ") && strings.Count(key, ".") == 2
}
