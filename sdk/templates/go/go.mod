module vet-plugin-name

go 1.24

require vetbox v0.0.0

replace vetbox => ./vetbox-sdk
