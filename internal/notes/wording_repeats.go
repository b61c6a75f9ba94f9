package notes

// repeatsWording covers repeats that differ as wholes.
var repeatsWording = map[Code]wording{
	"repeats_differ": {"sd", `the repeats seem to differ as wholes, as training seeds do (by about {{printf "%.2g" .sd}}), ` +
		`and p and the interval count that: more repeats would narrow it`},
}
