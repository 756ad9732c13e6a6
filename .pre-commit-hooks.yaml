- id: interlock-policy
  name: Lint the Interlock policy
  entry: interlock policy lint
  language: node
  files: (^|/)\.interlock/.*\.(ya?ml|json)$
  exclude: \.schema\.json$
