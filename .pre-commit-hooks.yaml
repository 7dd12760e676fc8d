# It checks the whole tree, not only the staged files, so that unchanged CRDs and policies count.
- id: vetbox
  name: vetbox
  description: Check config files with the vetbox on PATH
  entry: vetbox check .
  language: system
  pass_filenames: false
  always_run: true
