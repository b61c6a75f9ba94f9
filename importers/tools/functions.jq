def read($pattern): glob($pattern) | load;
def literal: gsub("(?<c>[*?\\[])"; "[\(.c)]");
def name_pattern: tostring | gsub("[/\\\\*\\[]"; "?");
def folder: split("/")[:-1] | join("/");
def stem: split("/")[-1] | sub("\\.\\w+(\\.gz|\\.zst)?$"; "");
def run_name($model; $task): [$model | arrays[] // . | strings | rtrimstr("/") | split("/")[-1] | values]
  | if . == [] then null else [join("-"), ($task | strings) | gsub("[^\\pL\\pN._+]+"; "-")] | join(".") end;
def present: with_entries(select(.value != null));
def scores: (. // {}) | with_entries(select(.value | type | . == "number" or . == "boolean") | .key |= "scores." + .);
