// Package vetbox lets you write a vetbox validator in Go: one function, named in init.
//
//	func init() { vetbox.Export(validate) }
//
//	func main() {} // The toolchain wants one. It never runs.
//
//	func validate(request *vetbox.Request, report *vetbox.Report) error {
//		for _, file := range request.Files() {
//			if at := strings.IndexByte(file.Text(), '\t'); at >= 0 {
//				report.Error(file, vetbox.Range(at, at+1), "no-tabs/tab", "this line has a tab")
//			}
//		}
//		return nil
//	}
//
// Unit tests run natively, with no Wasm build: see [NewRequest]. The package's types are not safe
// for concurrent use.
package vetbox

// A Validator checks the files of a request. Faults in them belong in the report; an error means
// that the plugin could not do its job.
type Validator func(request *Request, report *Report) error

var exported Validator

// Export makes validate the plugin's entry point. Call it from init, because main never runs.
func Export(validate Validator) {
	exported = validate
}
