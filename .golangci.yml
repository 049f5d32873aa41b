version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, unparam, wastedassign]
  settings:
    misspell:
      locale: ""
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
