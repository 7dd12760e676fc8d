package vetbox

// The imports of the world, from the interface `host` in wit/validator.wit.

import "structs"

type wireDataFile struct {
	_    structs.HostLayout
	path wireString
	size uint64
}

//go:wasmimport vetbox:validator/host@1.0.0 list-data-files
func hostListDataFiles(result *wireList[wireDataFile])

//go:wasmimport vetbox:validator/host@1.0.0 read-data-file
func hostReadDataFile(path string, result *wireOption[wireString])

//go:wasmimport vetbox:validator/host@1.0.0 log
func hostLog(level uint32, message string)

func listDataFiles() []*DataFile {
	result := new(wireList[wireDataFile])
	stopCollector()
	defer resumeCollector()
	hostListDataFiles(result)
	files := make([]*DataFile, result.length)
	for i, file := range result.items() {
		files[i] = &DataFile{path: file.path.lift(), size: int(file.size)}
	}
	return files
}

func readDataFile(path string, size int) string {
	result := new(wireOption[wireString])
	// Made while the collector runs, so that a scan of many files frees the earlier ones.
	reserved = make([]byte, size)
	stopCollector()
	defer resumeCollector()
	hostReadDataFile(path, result)
	if !result.present {
		panic("the host has every data file that it lists")
	}
	return result.value.lift()
}

func writeLog(level Level, message string) {
	hostLog(uint32(level), validText(message))
}
